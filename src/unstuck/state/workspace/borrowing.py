"""Starts a vault from the project's own git objects, so that the first checkpoint need not read every file.

They come by hard link, which takes no space and outlasts whatever the project does with its own name for the file.
"""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress

from unstuck.credentials import holds_credentials
from unstuck.state.workspace.files import EXECUTABLE, PLAIN, Version, object_id, parents
from unstuck.state.workspace.git import Git, GitError
from unstuck.state.workspace.objects import keep_object
from unstuck.state.workspace.storage import make_folder, names_in
from unstuck.state.workspace.vault import Vault

FEW_FILES = 200
"""Fewer than this are read sooner than git is asked about them."""

_CONVERSIONS = (b"text", b"crlf", b"eol", b"ident", b"working-tree-encoding")
_INDEX_ENTRY = re.compile(rb"100\d{3} (\w{40}) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n")


def borrow_unchanged(
    root: str, listed: Mapping[bytes, os.stat_result], vault: Vault, deadline: float
) -> tuple[str | None, dict[bytes, Version]]:
    """Gives the vault the files that git holds byte for byte. Returns their tree and their versions."""
    if len(listed) < FEW_FILES:
        return None, {}
    git = Git(root, deadline)
    try:
        places = git.output("rev-parse", "--git-path", "index", "--git-path", "objects").splitlines()
        index, objects = (os.path.join(root, os.fsdecode(place)) for place in places)
        files, is_clean = _unchanged(git, listed, os.stat(index).st_mtime_ns)
        filtered, converted = _stored_differently(git, files)
        sizes = vault.sizes({files[path].blob for path in converted}, objects) if converted else {}
        for path in filtered | {path for path in converted if sizes.get(files[path].blob) != listed[path].st_size}:
            del files[path]
        tree, trees = _trees_of(files)
        missing = _link_loose(objects, vault, [*trees, *(version.blob for version in files.values())])
        for name in missing.intersection(trees):
            keep_object(vault.path, b"tree", trees[name])
            missing.remove(name)
        # A pack comes whole, so it would bring along a committed file that must stay out of checkpoints.
        if missing and is_clean and _link_packs(objects, vault):
            missing -= vault.sizes(missing).keys()
        if missing:
            vault.copy(missing, objects)
        return tree, files
    except (GitError, FileNotFoundError, ValueError):  # Every file can still be read.
        return None, {}


def _unchanged(git: Git, listed: Mapping[bytes, os.stat_result], written: int) -> tuple[dict[bytes, Version], bool]:
    """Also says whether the index holds no credentials. `written` is when git last wrote it.

    Git's own comparison may run the project's filters, so we compare the times in its index ourselves.
    """
    files, is_clean = {}, True
    for blob, path, seconds, nanoseconds in _INDEX_ENTRY.findall(git.output("ls-files", "-z", "--stage", "--debug")):
        if (status := listed.get(path)) is None:
            is_clean &= not holds_credentials(os.fsdecode(path))
        # A file that is as new as the index may have changed again within the same tick of the clock.
        elif status.st_ctime_ns == int(seconds) * 10**9 + int(nanoseconds) < written:
            files[path] = Version(EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN, blob.decode())
    return files, is_clean


def _stored_differently(git: Git, paths: Collection[bytes]) -> tuple[set[bytes], set[bytes]]:
    """The files that git passes through a filter, and those that it may convert, which would change their size."""
    fields = git.answer("check-attr", "-z", "--stdin", "--all", questions=b"\0".join(paths)).split(b"\0")
    attributes = list(zip(fields[:-1:3], fields[1::3], strict=True))
    filtered = {path for path, name in attributes if name == b"filter"}
    if git.answer("config", "core.autocrlf", questions=b"").strip() not in (b"", b"false"):
        return filtered, set(paths)
    return filtered, {path for path, name in attributes if name in _CONVERSIONS}


def _link_loose(objects: str, vault: Vault, wanted: Iterable[str]) -> set[str]:
    """Gives the objects that could not be linked."""
    by_folder = defaultdict(set)
    for name in wanted:
        by_folder[name[:2]].add(name[2:])
    missing = set()
    for first, names in by_folder.items():
        linked = _link(os.path.join(objects, first), os.path.join(vault.path, "objects", first), names)
        missing |= {first + rest for rest in names - linked}
    return missing


def _link_packs(objects: str, vault: Vault) -> bool:
    packs = os.path.join(objects, "pack")
    names = {name for name in names_in(packs) if name.endswith((".pack", ".idx"))}
    return bool(_link(packs, vault.folder_for_borrowed_packs(), names))


def _link(source: str, target: str, names: set[str]) -> set[str]:
    """Gives those that are now linked."""
    linked = set()
    with suppress(OSError), ExitStack() as opened:  # There is no such folder, or it is on another disk.
        opened.callback(os.close, here := os.open(source, os.O_RDONLY))
        make_folder(target)
        opened.callback(os.close, there := os.open(target, os.O_RDONLY))
        waiting = set(names)
        while waiting:
            try:
                os.link(name := waiting.pop(), name, src_dir_fd=here, dst_dir_fd=there)
                linked.add(name)
            except FileNotFoundError:
                # Where one has been packed, most have. Listing the folder is then quicker than trying each.
                waiting.intersection_update(os.listdir(source))
    return linked


def _trees_of(files: Mapping[bytes, Version]) -> tuple[str, dict[str, bytes]]:
    """The id of the whole tree, and the content of each folder's tree by its id.

    Git would look up each blob as it made the trees, which costs more than all the rest of a checkpoint.
    """
    folders: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    for path, version in files.items():
        folder, _, name = path.rpartition(b"/")
        folders[folder][name] = b"%o %s\0%s" % (version.mode, name, bytes.fromhex(version.blob))
    tree, trees = "", {}
    for folder in sorted({b"", *folders, *(above for each in folders for above in parents(each))}, reverse=True):
        entries = folders[folder]
        content = b"".join(map(entries.__getitem__, sorted(entries)))
        tree = object_id(b"tree", content)
        trees[tree] = content
        above, _, name = folder.rpartition(b"/")
        # Git sorts a folder as if its name ended in a slash.
        folders[above][name + b"/"] = b"40000 %s\0%s" % (name, bytes.fromhex(tree))
    return tree, trees
