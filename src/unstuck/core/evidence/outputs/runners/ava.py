"""AVA, whose line for a failing test may go on with the error. The name stands alone only above the details."""

from collections.abc import Iterator

from unstuck.core.evidence.outputs.failures import failing_test, tests_run
from unstuck.core.evidence.outputs.lines import line
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.core.evidence.outputs.runners.node_trace import frames_in

_COUNT = line(r"  (\d+) tests? (passed|failed|skipped)$")
_PASSES = line(r"  ✔ (.+?)(?: \([\d.]+m?s\))?$")
_FAILS = line(r"  ✘ \[fail\]: (.+)")
_THROWN = line(r"  (\w*Error: .+)")
_DIFFERS = line(r"  ([-+] .+)")
_RULE = "\n  ─\n"


def read(text: str) -> Outcome | None:
    counts = {word: int(number) for number, word in _COUNT.findall(text)}
    is_summed_up = "passed" in counts or "failed" in counts
    if not (_FAILS.search(text) or (is_summed_up and _RULE in text)):
        return None
    passes = _PASSES.findall(text)
    return tests_run(
        "ava",
        _failures(text),
        failed=counts.get("failed", 0) if is_summed_up else None,
        passed=counts.get("passed", len(passes)) if is_summed_up else None,
        skipped=counts.get("skipped", 0) if is_summed_up else None,
        passed_tests=passes,
    )


def _failures(text: str) -> Iterator[Failure]:
    results, _, details = text.partition(_RULE)
    failing = _FAILS.findall(results)
    for body in details.split("\n\n\n\n"):
        title = body.strip().partition("\n")[0]
        if title and any(each.startswith(title) for each in failing):
            thrown = _THROWN.search(body)
            error = thrown[1] if thrown else " ".join(("Expected otherwise:", *_DIFFERS.findall(body)[:2]))
            name = title.rpartition(" \u203a ")[2]
            yield failing_test(title, name=name, error=error, frames=frames_in(body), detail=body)
