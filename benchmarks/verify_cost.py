"""What `unstuck verify` costs for a 50-file change in 20,000 files, as a multiple of `python -c pass`.

Run: python benchmarks/verify_cost.py [FILES]

The check is a `grep`, which fails until the code has changed. The change adds tests, so all four runs are made. What
those take when a shell starts them alone is left out, so the figure is our own share.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TARGET = 25
SAMPLES = 9
CHANGED = 25
"""Modules, each with its tests."""
CHECK = "grep -q round package0/module0.py"


def module(functions: int, result: str = "order.total * rate") -> str:
    changed, same = (
        f"def price_0(order, rate):\n    return {result}\n",
        "def price_{0}(order):\n    return {0} * order.n\n",
    )
    return "\n\n".join([changed, *map(same.format, range(1, functions))])


def tests(number: int, count: int) -> str:
    test = "def test_price_{0}(order):\n    order.n = 2\n    assert prices.price_{0}(order) == 2 * {0}\n"
    return "\n\n".join([f"import module{number} as prices\n", *map(test.format, range(count))])


def write_pair(root: Path, number: int, code: str, count: int) -> None:
    folder = root / f"package{number // 50}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"module{number}.py").write_text(code)
    (folder / f"test_module{number}.py").write_text(tests(number, count))


def make_project(root: Path, files: int) -> None:
    """Files of about 100 lines, a hundred to a folder."""
    for number in range(files // 2):
        write_pair(root, number, module(25), 20)
    time.sleep(1.1)  # Git reads a very fresh file again each time.
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for words in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)
    for number in range(0, files // 2, files // 2 // CHANGED):
        write_pair(root, number, module(25, "round(order.total * rate, 2)"), 21)


def timed(command: list[str], root: Path) -> tuple[float, float, bytes]:
    """The CPU time with that of all its children, the wall time, and what it printed."""
    used, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    printed = subprocess.run(command, cwd=root, check=True, capture_output=True).stdout
    wall, now = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime, wall, printed


def report(title: str, arguments: list[str], root: Path, runs: int, samples: int = SAMPLES) -> float:
    command = [sys.executable, "-P", "-m", "unstuck", "verify", "--json", *arguments]
    result = json.loads(timed(command, root)[2])
    assert (result["files"], len(result["runs"])) == (2 * CHANGED, runs), result
    turns = (command, ["bash", "-c", CHECK], [sys.executable, "-c", "pass"])
    ours, check, bare = zip(*([timed(each, root) for each in turns] for _ in range(samples)), strict=True)
    cpu, wall = (
        (median(each[n] for each in ours) - runs * median(each[n] for each in check)) / median(each[n] for each in bare)
        for n in (0, 1)
    )
    print(f"{title:44}{cpu:8.1f}{wall:8.1f}")
    return cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="?", type=int, default=20_000)
    files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as folder:
        root, home = Path(folder, "project"), Path(folder, "state")
        os.environ["UNSTUCK_HOME"] = str(home)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        make_project(root, files)
        print(f"{'Times a bare Python':44}{'CPU':>8}{'Wall':>8}")
        costs = [
            report("Against a base, no check", ["main"], root, runs=0),
            report("Uncommitted work, no check", [], root, runs=0),
            report("Against a base, four runs in an overlay", ["main", "--check", CHECK], root, runs=4),
        ]
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text("[verify]\noverlay = false\n")
        report("The same where the files must be copied", ["main", "--check", CHECK], root, runs=4, samples=1)
    sys.exit(max(costs) > TARGET and f"Over the target of {TARGET}.")


if __name__ == "__main__":
    main()
