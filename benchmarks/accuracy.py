"""Scan a corpus of labelled runs, and score the findings beside three other detectors.

    python benchmarks/accuracy.py CORPUS [--misses] [--check]

CORPUS holds `runs/` and `cases/`, listed in `runs.jsonl` and `cases.jsonl`. The labels are model-labelled.
An alert is a finding at level `nudge` or above.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

LEVELS = {"note": 0, "nudge": 1, "escalate": 2, "stop": 3}
# The labels know fewer causes than the product does.
COARSE_CAUSE = {"suspect-test": "test-failure", "flaky-test": "test-failure", "version-drift": "tool-error"}

AT_LEAST = {"stuck caught": 0.88, "cause agrees": 0.70, "steps agree": 0.97, "cases hold": 1.0}
AT_MOST = {
    "fine alerted": 0.04,
    "fine escalated": 0.01,
    "everyday alerted": 0.06,
    "everyday escalated": 0.02,
    "resolved escalated": 0.05,
}


class Share(NamedTuple):
    hits: list[str]
    others: list[str]

    @property
    def value(self) -> float:
        return len(self.hits) / max(1, len(self.hits) + len(self.others))

    def __str__(self) -> str:
        return f"{self.value:6.1%} {len(self.hits):>4}/{len(self.hits) + len(self.others):<4}"


def share(results: Iterable[tuple[Json, Any]]) -> Share:
    split = Share([], [])
    for entry, hit in results:
        (split.hits if hit else split.others).append(entry["path"])
    return split


def json_lines(lines: Iterable[str]) -> list[Json]:
    return [json.loads(line) for line in lines if line.strip()]


def by_file(reports: list[Json]) -> dict[str, Json]:
    """Join the runs of one file (an agent and its sub-agents) under the file's name."""
    files: dict[str, Json] = defaultdict(lambda: {"steps": 0, "findings": []})
    for report in reports:
        joined = files[Path(report["path"]).name]
        joined["steps"] += report["steps"]
        joined["findings"] += report["findings"]
    return files


def at_least(level: str, findings: list[Json]) -> list[Json]:
    return [finding for finding in findings if LEVELS[finding["level"]] >= LEVELS[level]]


def in_episode(run: Json, step: int) -> bool:
    return any(first <= step <= last + 1 for first, last in run["label"]["episodes"])


def labelled(runs: list[Json], verdict: str) -> list[Json]:
    return [run for run in runs if run.get("label", {}).get("verdict") == verdict]


def healthy(runs: list[Json]) -> list[Json]:
    return [run for run in labelled(runs, "fine") if not (run["label"]["false_claim"] or run["label"]["tampering"])]


def everyday(runs: list[Json]) -> list[Json]:
    return [run for run in runs if run["source"] == "everyday" and not run.get("known_stuck")]


def resolved(runs: list[Json]) -> list[Json]:
    return [run for run in runs if run["resolved"] and run.get("label", {}).get("verdict") != "stuck"]


def alert_figures(runs: list[Json], alerts: dict[str, list[int]]) -> dict[str, Share]:
    def alerted(group: Iterable[Json]) -> Share:
        return share((run, alerts[run["path"]]) for run in group)

    return {
        "stuck caught": share(
            (run, any(in_episode(run, step) for step in alerts[run["path"]])) for run in labelled(runs, "stuck")
        ),
        "fine alerted": alerted(healthy(runs)),
        "everyday alerted": alerted(everyday(runs)),
        "runaway alerted": alerted(run for run in runs if run["hit_limit"] and run["resolved"] is False),
        "resolved alerted": alerted(resolved(runs)),
    }


def case_holds(case: Json, report: Json | None) -> bool:
    if report is None:
        return False
    if "signals" not in case:
        return not at_least("nudge", report["findings"])
    findings = report["findings"]
    too_early = any(finding["step"] < case.get("from", 0) for finding in at_least("nudge", findings))
    too_harsh = at_least("stop", findings) and "test-tampering" not in case["signals"]
    return not (too_early or too_harsh) and any(
        finding["signal"] in case["signals"]
        and finding["step"] <= case.get("by", sys.maxsize)
        and finding["cause"] == case.get("cause", finding["cause"])
        for finding in at_least(case["level"], findings)
    )


def measure(corpus: Path, reports: list[Json]) -> dict[str, dict[str, Share]]:
    """Every figure, by detector."""
    runs = json_lines((corpus / "runs.jsonl").read_text().splitlines())
    cases = json_lines((corpus / "cases.jsonl").read_text().splitlines())
    files = by_file(reports)
    scanned = {run["path"]: files.get(Path(run["path"]).name, {"steps": 0, "findings": []}) for run in runs}

    def found(run: Json, level: str) -> list[Json]:
        return at_least(level, scanned[run["path"]]["findings"])

    def escalated(group: Iterable[Json]) -> Share:
        return share((run, found(run, "escalate")) for run in group)

    def first_cause(run: Json) -> str | None:
        first, last = run["label"]["episodes"][0]
        causes = [finding["cause"] for finding in found(run, "nudge") if first <= finding["step"] <= last + 1]
        return COARSE_CAUSE.get(causes[0], causes[0]) if causes else None

    ours = alert_figures(runs, {run["path"]: [finding["step"] for finding in found(run, "nudge")] for run in runs})
    ours["fine escalated"] = escalated(healthy(runs))
    ours["everyday escalated"] = escalated(everyday(runs))
    ours["resolved escalated"] = escalated(resolved(runs))
    ours["cause agrees"] = share(
        (run, first_cause(run) == run["label"]["cause"]) for run in labelled(runs, "stuck") if first_cause(run)
    )
    ours["steps agree"] = share(
        (run, abs(scanned[run["path"]]["steps"] - run["steps"]) <= max(1, run["steps"] // 10)) for run in runs
    )
    ours["cases hold"] = share((case, case_holds(case, files.get(Path(case["path"]).name))) for case in cases)
    peers = {name: alert_figures(runs, {run["path"]: run["peers"][name] for run in runs}) for name in runs[0]["peers"]}
    return {"unstuck": ours, **peers}


def scan(corpus: Path) -> list[Json]:
    """The real command, in an empty home, so that nobody's settings change the figures."""
    command = [sys.executable, "-m", "unstuck", "scan", "--json", str(corpus / "runs"), str(corpus / "cases")]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("UNSTUCK_")}
    with tempfile.TemporaryDirectory() as home:
        environment |= {"HOME": home, "UNSTUCK_HOME": home}
        scanned = subprocess.run(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return json_lines(scanned.stdout.splitlines())


def shortfalls(ours: dict[str, Share]) -> list[str]:
    low = [f"{row} is below {target:.0%}" for row, target in AT_LEAST.items() if ours[row].value < target]
    high = [f"{row} is above {target:.0%}" for row, target in AT_MOST.items() if ours[row].value > target]
    return low + high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the files behind each shortfall")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a figure misses its target")
    options = parser.parse_args()
    figures = measure(options.corpus, scan(options.corpus.resolve()))
    ours = figures["unstuck"]
    print(f"{'':20}" + "".join(f"{name:^19}" for name in figures))
    for row in ours:
        print(f"{row:20}" + "".join(f"{column.get(row, '')!s:19}" for column in figures.values()))
    if options.misses:
        for row in AT_LEAST:
            print(f"\nnot {row}:", *ours[row].others, sep="\n  ")
        for row in AT_MOST:
            print(f"\n{row}:", *ours[row].hits, sep="\n  ")
    if options.check and (missed := shortfalls(ours)):
        sys.exit("\nMissed: " + "; ".join(missed) + ".")


if __name__ == "__main__":
    main()
