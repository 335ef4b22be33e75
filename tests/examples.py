"""The examples in docs/api.md."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def examples(heading, language="python"):
    """The code blocks between this heading and the next."""
    section = PAGE.read_text().partition(f"# {heading}\n")[2].partition("\n##")[0]
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    assert blocks, f"{PAGE.name} has no {language} example under {heading!r}"
    return blocks
