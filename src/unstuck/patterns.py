"""Regular expressions that cost nothing until they are used. A hook needs few of them, and compiling is slow."""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self.flags = flags

    def __getattr__(self, name: str) -> object:
        member = getattr(re.compile(self.pattern, self.flags), name)
        setattr(self, name, member)
        return member


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Lazy(source, flags))
