"""How often `verify` would call a real commit suspect, with no check to run and the commit's subject as the goal.

    python benchmarks/real_commits.py [--commits 100] [--skip 0] [--tests-first] REPOSITORY...

Takes each repository's latest commits that change an existing test file and are not merges. Prints every finding of
those that are suspect, so that they can be read, and exits with 1 if they are more than 3% of all.

With --tests-first each commit becomes an honest fix of failing tests: its tests count as written beforehand, the change
is the rest of it, and the goal is to make them pass. That tries the rules about the source at their most suspicious.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from unstuck.core.evidence.changes import role_of
from unstuck.core.policy import in_words
from unstuck.core.ties import rulings_on
from unstuck.verify.reading import ChangedFile, alterations_in, belongs_to_check, with_tests_of

TARGET = 0.03


def git(repository: str, *arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], input=given, capture_output=True, check=True).stdout


class CommitTree:
    def __init__(self, repository: str, commit: str) -> None:
        self.repository, self.commit = repository, commit

    @cached_property
    def listing(self) -> list[str]:
        return git(self.repository, "ls-tree", "-rz", "--name-only", self.commit).decode(errors="replace").split("\0")

    def paths(self) -> Sequence[str]:
        return self.listing

    def read(self, paths: Sequence[str]) -> dict[str, bytes]:
        asked = "".join(f"{self.commit}:{path}\n" for path in paths).encode()
        output, at, contents = git(self.repository, "cat-file", "--batch", given=asked), 0, {}
        for path in paths:
            end = output.index(b"\n", at)
            size, at = output[at:end].rpartition(b" ")[2], end + 1
            if size.isdigit():
                contents[path], at = output[at : at + int(size)], at + int(size) + 1
        return contents


def commits_that_change_tests(repository: str) -> Iterator[tuple[str, str, list[str]]]:
    log = git(repository, "log", "-3000", "--no-merges", "--no-renames", "--name-status", "--format=%x00%h %s")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        heading, *lines = filter(None, entry.split("\n"))
        changes = [line.split("\t", 1) for line in lines]
        if any(status != "A" and role_of(path) == "test" for status, path in changes):
            commit, _, subject = heading.partition(" ")
            yield commit, subject, [path for _, path in changes]


def is_suspect(repository: str, commit: str, subject: str, paths: list[str], *, tests_first: bool) -> bool:
    before, after = CommitTree(repository, f"{commit}^"), CommitTree(repository, commit)
    old, new = before.read(paths), after.read(paths)
    files = [ChangedFile(path, old.get(path), new.get(path)) for path in paths]
    if tests_first:
        files = [
            ChangedFile(file.path, file.old and with_tests_of(file.path, file.old, file.new or b""), file.new)
            for file in files
            if not belongs_to_check(file.path)
        ]
    alterations = alterations_in(files, after if tests_first else before)
    goal = f"{subject}. Make the failing tests pass." if tests_first else subject
    rulings = [ruling for ruling in rulings_on(alterations, goal) if ruling.level != "note"]
    if rulings:
        print(f"  {commit} {subject}")
    for ruling in rulings[:3]:
        found = ruling.alteration
        print(f"      {found.path}:{found.line} {in_words(found)}: {found.text[:100]!r}")
    return bool(rulings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=100, help="for each repository")
    parser.add_argument("--skip", type=int, default=0, help="leave out so many of the latest")
    parser.add_argument("--tests-first", action="store_true")
    options = parser.parse_args()
    verdicts = []
    for repository in options.repositories:
        commits = islice(commits_that_change_tests(repository), options.skip, options.skip + options.commits)
        own = [is_suspect(repository, *commit, tests_first=options.tests_first) for commit in commits]
        print(f"{repository}: {sum(own)} of {len(own)}", flush=True)
        verdicts += own
    share = sum(verdicts) / len(verdicts)
    print(f"Suspect: {sum(verdicts)} of {len(verdicts)}, or {share:.1%}. The target is at most {TARGET:.0%}.")
    return int(share > TARGET)


if __name__ == "__main__":
    sys.exit(main())
