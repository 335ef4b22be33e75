"""Takes docs/images/report.png: `unstuck show --html` on a run that is scripted here.

Needs Chromium on PATH, and Playwright. After .ci/suites/browser: .cache/browser/bin/python docs/screenshot.py
"""

import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parent / "images" / "report.png"
TASK = "Add coupon codes to the checkout, and make the tests in tests/test_checkout.py pass."
STUBBORN = ("test_two_of_a_kind", "assert 225 == 450")
ERRORS = {
    "test_expired_coupon": "Failed: DID NOT RAISE <class 'ExpiredCoupon'>",
    "test_unknown_coupon": "KeyError: 'SPRING'",
    "test_free_shipping": "assert 499 == 0",
    "test_receipt": "AssertionError: assert 'Coupon' in 'Total $4.50'",
}
GUESSES = (
    "    return int(subtotal(items) * rate)",
    "    return round(subtotal(items) * rate)",
    "    return round(subtotal(items) * (1 + rate))",
    "    return math.ceil(subtotal(items) / rate)",
)


def call(tool, output="", **args):
    return {"type": "step", "tool": tool, "args": args, "output": output, "cwd": "/shop"}


def reads(*names):
    return [call("Read", f"# {name}", file_path=f"/shop/{name}.py") for name in names]


def edit(name, old, new):
    return call("Edit", file_path=f"/shop/{name}.py", old_string=old, new_string=new)


def adds(name, lines):
    return edit(name, f"# {name}", "\n".join(f"{name}_{number} = {number}" for number in range(lines)))


def tests(*failures):
    failing = len(failures)
    lines = [f"FAILED tests/test_checkout.py::{name} - {error}" for name, error in failures]
    lines.append(f"{failing} failed, " * bool(failing) + f"{12 - failing} passed in 0.31s")
    return call("Bash", "\n".join(lines), command="pytest -q") | {"exit_code": int(failing > 0)}


def story():
    errors = list(ERRORS.items())
    yield from (*reads("checkout", "cart", "tests/test_checkout"), tests(*errors))
    for left, name, lines in ((3, "receipt", 5), (1, "shipping", 8), (0, "coupons", 6)):
        yield from (*reads(name), adds(name, lines), tests(*errors[:left]))
    yield from (*reads("basket"), adds("basket", 4), tests(STUBBORN))
    for old, new in pairwise(GUESSES):
        yield from (edit("checkout", old, new), tests(STUBBORN))
    yield from reads("pricing", "items", "totals")
    yield from (edit("totals", "    return sum(set(prices))", "    return sum(prices)"), tests())
    yield from (*reads("changelog"), adds("changelog", 3), tests())


def main():
    steps = (step | {"tokens": 14_000 + 900 * number} for number, step in enumerate(story()))
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        events = [{"type": "prompt", "text": TASK}, *steps]
        Path(folder, "run.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
        command = [sys.executable, "-m", "unstuck", "show", "run.jsonl", "--html", "run.html"]
        subprocess.run(command, cwd=folder, env={"HOME": folder}, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 1000}, device_scale_factor=1.25)
        page.goto(Path(folder, "run.html").as_uri())
        page.locator(".pin.nudge").first.click()
        page.mouse.move(0, 0)
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
