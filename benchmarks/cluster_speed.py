"""Time `scan --cluster` on one and two workers and on ten times the runs, and work out what a million runs take.

    python benchmarks/cluster_speed.py FOLDER [--every N]

It starts a Dask cluster on loopback, and needs the `cluster` extra and two idle cores.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import psutil
from distributed import Client, LocalCluster

COPIES = 10
MILLION = 1_000_000


class Timing(NamedTuple):
    runs: int
    seconds: float
    worker_cpu: float
    client_cpu: float
    scheduler_cpu: float
    client_bytes: int


def scan(folder: Path, workers: int) -> Timing:
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
        tempfile.TemporaryFile() as output,
    ):
        command = [sys.executable, "-m", "unstuck", "scan", "--json", folder, "--cluster", cluster.scheduler_address]
        # The scheduler runs in this process.
        start, scheduler_cpu = time.monotonic(), time.process_time()
        worker_cpu = sum(client.run(time.process_time).values())
        process, client_cpu, client_bytes = psutil.Popen(command, stdout=output, stderr=DEVNULL), 0.0, 0
        while process.poll() is None:
            client_cpu = sum(process.cpu_times()[:2])
            client_bytes = max(client_bytes, process.memory_info().rss)
            time.sleep(0.1)
        if process.returncode:
            sys.exit(f"The scan ended with status {process.returncode}.")
        seconds, scheduler_cpu = time.monotonic() - start, time.process_time() - scheduler_cpu
        worker_cpu = sum(client.run(time.process_time).values()) - worker_cpu
        output.seek(0)
        return Timing(sum(1 for _ in output), seconds, worker_cpu, client_cpu, scheduler_cpu, client_bytes)


def timed(name: str, folder: Path, workers: int) -> Timing:
    timing = scan(folder, workers)
    print(
        f"{name:28} {timing.runs:7,} runs {timing.seconds:7.1f} s   client {timing.client_bytes >> 20} MB", flush=True
    )
    return timing


def estimate(small: Timing, large: Timing) -> None:
    """The difference between two scans leaves out what it costs to start."""
    worker, client, scheduler = (
        (getattr(large, part) - getattr(small, part)) / (large.runs - small.runs)
        for part in ("worker_cpu", "client_cpu", "scheduler_cpu")
    )
    print(f"CPU for a run: worker {worker * 1000:.1f} ms, client {client * 1000:.2f}, scheduler {scheduler * 1000:.2f}")
    for workers in (2, 16, 64, 256):
        minutes = MILLION * max(worker / workers, client, scheduler) / 60
        print(f"A million runs on {workers:3} workers, estimated: {minutes:,.0f} minutes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    options = parser.parse_args()
    files = sorted(path for path in options.folder.rglob("*") if path.is_file())[:: options.every]
    with tempfile.TemporaryDirectory() as scratch:
        for copy in range(COPIES):
            (Path(scratch) / str(copy)).mkdir()
            for number, path in enumerate(files):
                shutil.copyfile(path, f"{scratch}/{copy}/{number:07}")
        one = timed("1 worker", Path(scratch, "0"), 1)
        two = timed("2 workers", Path(scratch, "0"), 2)
        large = timed(f"2 workers, {COPIES} times the runs", Path(scratch), 2)
    print(f"\nTwo workers are {one.seconds / two.seconds:.2f} times as fast as one.")
    print(
        f"{COPIES} times the runs take {large.seconds / two.seconds:.1f} times the time"
        f" and {large.client_bytes / two.client_bytes:.2f} times the client's memory."
    )
    estimate(two, large)


if __name__ == "__main__":
    main()
