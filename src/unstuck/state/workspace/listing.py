"""Lists the files that belong in a checkpoint. The project's own git decides what is ignored."""

import os
import stat
from collections.abc import Iterator, Sequence, Set

from unstuck.state.config import state_folder
from unstuck.state.workspace.files import Files
from unstuck.state.workspace.git import Git, GitError
from unstuck.state.workspace.identity import shared_repository
from unstuck.state.workspace.ignored import CACHES

DRAFT = b".unstuck-restoring"
"""The name under which a rollback writes a file before it moves it into place."""

_RULES = (b"--exclude-standard", b"--exclude=" + DRAFT, *(b"--exclude=%s/" % name for name in CACHES))


class Listing:
    def __init__(self, root: str, spare_repository: str, deadline: float) -> None:
        """The spare repository has no index. It lends git's ignore rules to a folder outside git."""
        self.unseen: set[bytes] = set()
        """The files and folders that were left out. Complete once `files` has been read to its end."""
        self.ignored: set[bytes] = set()
        """Those of them that git ignores."""
        self.in_git = True
        self._files = Files(root)
        self._spare = {"GIT_DIR": spare_repository, "GIT_WORK_TREE": root}
        self._deadline = deadline
        self._state = os.fsencode(os.path.relpath(os.path.realpath(state_folder()), root)) + b"/"

    def files(self, prefix: bytes = b"") -> Iterator[tuple[bytes, os.stat_result]]:
        """Tracked files, and others that are not ignored, with those of submodules and nested repositories."""
        for name in self._names(prefix):
            path = prefix + name
            status = self._files.status(path)
            if status is None or path.startswith(self._state):
                continue
            if not stat.S_ISDIR(status.st_mode):
                yield path, status
            elif self._files.status(path + b"/.git"):
                yield from self._nested(path)

    def _nested(self, path: bytes) -> Iterator[tuple[bytes, os.stat_result]]:
        # A linked worktree is another run's place, and has checkpoints of its own.
        if shared_repository(os.fsdecode(self._files.place(path))):
            self.unseen.add(path)
            return
        try:
            yield from self.files(path + b"/")
        except GitError:
            self.unseen.add(path)

    def _names(self, prefix: bytes) -> Set[bytes]:
        folder = self._files.place(prefix)
        git = Git(folder, self._deadline)
        try:
            names = _list(git, "--cached")
        except GitError as error:
            if prefix or "not a git repository" not in str(error):
                raise
            names = set()
        # Either no repository is here, or one further up ignores this whole folder.
        if not names and not prefix and not self._files.status(b".git/HEAD"):
            self.in_git = False
            git = Git(folder, self._deadline, variables=self._spare)
            names = _list(git)
        ignored = set(_list(git, "--ignored", "--directory"))
        if _overlooks_untracked_folders(git.output("version")):
            folders = _list(git, "--directory") - names - {b"."}
            ignored |= _list(git, "--ignored", paths=sorted(folders)) if folders else set()
        # Git also names a folder that is not ignored itself, if everything in it is.
        ignored -= {name.rpartition(b"/")[0] for name in ignored}
        self.ignored |= {prefix + name for name in ignored}
        self.unseen |= self.ignored
        return names


def _overlooks_untracked_folders(version: bytes) -> bool:
    """Before 2.32, `--ignored --directory` names nothing inside a folder that holds no tracked file."""
    major, minor = version.split()[2].split(b".")[:2]
    return (int(major), int(minor)) < (2, 32)


def _list(git: Git, *options: str, paths: Sequence[bytes] = ()) -> Set[bytes]:
    """In git's order: a large tree is read sooner folder by folder."""
    listed = git.output("ls-files", "-z", "--others", *options, *_RULES, "--", *paths)
    return dict.fromkeys(name.rstrip(b"/") for name in listed.split(b"\0")[:-1]).keys()
