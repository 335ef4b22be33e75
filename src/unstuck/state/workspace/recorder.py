"""Records one checkpoint. Only the files whose size or times have changed since the last one are read."""

import os
import stat
import time
from collections.abc import Iterator
from itertools import chain

import msgspec
from msgspec import Struct

from unstuck.credentials import holds_credentials
from unstuck.state.workspace import commits, trail
from unstuck.state.workspace.files import ABSENT, UNSEEN, Files, Version, changed_at, parents
from unstuck.state.workspace.storage import DAY, load, note_growth, save
from unstuck.state.workspace.vault import Entry, Vault

MANIFEST = "manifest"

# On the coarsest file systems, a file can change again within this time and keep its times.
_SETTLING = 2 * 10**9
_LARGE_BYTES = 1 << 18


class _Known(Struct, frozen=True, array_like=True, gc=False):
    version: Version
    signature: int
    permissions: int


class _Manifest(Struct):
    """The latest checkpoint."""

    tree: str | None = None
    time: int = 0
    stored: int = 0
    """When the vault last got this tree, from which its expiry counts."""
    files: dict[bytes, _Known] = {}
    unseen: set[bytes] = set()


def latest_tree(folder: str) -> str | None:
    return _manifest(folder).tree


def _manifest(folder: str) -> _Manifest:
    try:
        return msgspec.msgpack.decode(load(os.path.join(folder, MANIFEST)), type=_Manifest)
    except msgspec.DecodeError:
        return _Manifest()


class Recorder:
    """Use it once, under the workspace's lock, and make it before the files are listed."""

    def __init__(self, root: str, folder: str, vault: Vault, deadline: float, thrifty: bool) -> None:
        self._root = root
        self._deadline = deadline
        self._thrifty = thrifty
        self._files = Files(root)
        self._folder = folder
        self._vault = vault
        self._old = _manifest(folder)
        self._stored_bytes = 0
        self._new = _Manifest(self._old.tree, time.time_ns(), self._old.stored)
        self._sightings: list[trail.Glimpse] = []
        self._gone: set[Version] = set()
        self._taken: dict[bytes, Version] = {}

    def record(self, listed: dict[bytes, os.stat_result], unseen: set[bytes]) -> str:
        new = self._new
        new.unseen = unseen
        head = commits.head(self._root, self._deadline)
        for path in [path for path in listed if path not in self._old.files and _is_never_copied(path)]:
            del listed[path]
            unseen.add(path)
        base = new.tree
        if base is None:
            from unstuck.state.workspace.borrowing import borrow_unchanged

            base, self._taken = borrow_unchanged(self._root, listed, self._vault, self._deadline)
        entries = chain(self._removed(listed), self._changed(listed))
        first = next(entries, None)
        if first or new.tree is None or new.time - new.stored > DAY:
            new.tree = self._vault.write_tree(chain([first] if first else [], entries), base)
            new.stored = new.time
            note_growth(self._stored_bytes + (sum(status.st_size for status in listed.values()) if self._taken else 0))
        sightings = tuple(self._sightings)
        trail.append(self._folder, trail.Recorded(time=new.time, tree=new.tree, head=head, sightings=sightings))
        save(os.path.join(self._folder, MANIFEST), msgspec.msgpack.encode(new))
        return new.tree

    def _removed(self, listed: dict[bytes, os.stat_result]) -> Iterator[Entry]:
        for path in self._old.files.keys() - listed.keys():
            self._gone.add(self._old.files[path].version)
            self._sight(path, UNSEEN if self._files.status(path) and not self._files.is_folder(path) else ABSENT)
            yield Entry(path, ABSENT)

    def _changed(self, listed: dict[bytes, os.stat_result]) -> Iterator[Entry]:
        settled = self._old.time - _SETTLING
        for path, status in listed.items():
            known = self._old.files.get(path)
            signature = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))
            if known and known.signature == signature and changed_at(status) < settled:
                self._new.files[path] = known
                continue
            if taken := self._taken.get(path):
                self._new.files[path] = _Known(taken, signature, stat.S_IMODE(status.st_mode))
                continue
            version, content = self._files.read(path)
            if known and known.version != version and self._thrifty and _is_large_binary(content):
                self._new.files[path] = known
                self._sight(path, UNSEEN)
                continue
            if version in (ABSENT, UNSEEN):
                self._new.unseen.add(path)
                if known:
                    self._sight(path, version)
                    yield Entry(path, ABSENT)
                continue
            self._new.files[path] = now = _Known(version, signature, stat.S_IMODE(status.st_mode))
            if now != known:
                self._sight(path, version)
            if not known or known.version != version:
                self._stored_bytes += len(content)
                yield Entry(path, version, content)

    def _sight(self, path: bytes, version: Version) -> None:
        old = self._old
        if old.tree is None:
            return
        known = old.files.get(path)
        former = known.version if known else ABSENT if old.unseen.isdisjoint((path, *parents(path))) else UNSEEN
        latest, earliest = self._files.last_change(path), None
        # A deleted file has no time of its own, and one that moved with its folder keeps its old time.
        if version == ABSENT:
            earliest = old.time
        elif latest <= old.time and version in self._gone:
            latest, earliest = self._files.last_change(path, after=old.time), old.time
        permissions = known.permissions if known else None
        self._sightings.append(trail.Glimpse(path, version, latest, earliest, former, permissions))


def _is_never_copied(path: bytes) -> bool:
    name = path.decode("latin-1").lower()
    # Git stores nothing under its own folder's name, in any mix of cases.
    return (".git" in name and ".git" in name.split("/")) or holds_credentials(name)


def _is_large_binary(content: bytes) -> bool:
    return len(content) > _LARGE_BYTES and b"\0" in content[:8000]
