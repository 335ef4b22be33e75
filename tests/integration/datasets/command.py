"""The installed command, as a process of its own."""

import json
import subprocess
import sys

UNSTUCK = [sys.executable, "-m", "unstuck"]


def run(*arguments, **options):
    return subprocess.run([*UNSTUCK, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def reports(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def peak_megabytes(*arguments):
    """A child's peak starts at its parent's size, so a small process stands in between."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output([sys.executable, "-c", measure, *UNSTUCK, *map(str, arguments)], timeout=300)
    return int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10)
