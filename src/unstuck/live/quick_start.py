"""Shortens a command hook's imports, which are most of its cost."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType


def prepare() -> None:
    sys.meta_path.insert(0, _ModuleFinder())
    # msgspec loads these and has no use for them in a hook. Together they would be a seventh of its work.
    stand_ins = {"typing_extensions": None, "textwrap": _Deferred("textwrap"), "platform": _Platform("platform")}
    stand_ins = {name: module for name, module in stand_ins.items() if name not in sys.modules}
    sys.modules.update(stand_ins)  # type: ignore[arg-type]
    import msgspec  # noqa: F401

    for name in stand_ins:
        sys.modules.pop(name, None)


class _Deferred(ModuleType):
    """Loads the real module if anything in it is asked for."""

    def __getattr__(self, name: str) -> object:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


class _Platform(_Deferred):
    def system(self) -> str:
        """All that `uuid` asks as it loads, and never on Windows."""
        return os.uname().sysname


class _ModuleFinder:
    """Finds each of our hundred modules with one look, and leaves packages and all else to the usual finders."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (path and name.startswith("unstuck.")):
            return None
        source = f"{path[0]}{os.sep}{name.rpartition('.')[2]}.py"
        if not os.access(source, os.F_OK):
            return None
        spec = ModuleSpec(name, SourceFileLoader(name, source), origin=source)
        spec.has_location = True
        return spec
