import subprocess
import sys

PREPARED = "import sys; from unstuck.live import quick_start; quick_start.prepare(); import msgspec\n"


def printed_by(script):
    return subprocess.check_output([sys.executable, "-c", PREPARED + script], text=True).split()


def test_a_hook_does_not_load_what_only_msgspec_asks_for():
    assert {"platform", "textwrap", "typing_extensions"}.isdisjoint(printed_by("print(*sys.modules)"))


def test_what_was_left_out_still_works_when_it_is_needed():
    script = (
        "class Shape(msgspec.Struct): '  Round.  '\n"
        "print(msgspec.json.schema(Shape)['$defs']['Shape']['description'])\n"
        "import platform, textwrap; print(platform.python_implementation(), textwrap.dedent('  flush'))"
    )
    assert printed_by(script) == ["Round.", "CPython", "flush"]
