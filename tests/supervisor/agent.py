"""A scripted agent program: each time it is started it notes its prompt, and runs the next of its shell scripts."""

# It starts often, and pathlib is slow to import.
# ruff: noqa: PTH110, PTH123, PTH208
import os
import sys

folder = sys.argv[1]
number = 1 + sum(name.startswith("heard") for name in os.listdir(folder))
with open(f"{folder}/heard-{number:02}", "w") as heard:
    heard.write(sys.argv[2] if sys.argv[2:] else sys.stdin.read())
if os.path.exists(script := f"{folder}/round-{number}"):
    os.execv("/bin/sh", ["sh", script])
