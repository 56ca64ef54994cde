"""Where the gate looks: the staging area, a range of commits, files and a commit message."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tekmemo_git.gate.diff import PATCH_OPTIONS, parse_patch
from tekmemo_git.gate.message import commit_text
from tekmemo_git.gate.staged import excess_binaries, large_sizes, staged_files
from tekmemo_git.model.errors import MemoError

if TYPE_CHECKING:
    from tekmemo_git.gate.engine import Finding, Gate
    from tekmemo_git.git.repo import Repo

MESSAGE = "commit message"  # Stands for the path in a finding.

_ARCHIVES = (".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".jar", ".whl")
_COMMITS_AT_ONCE = 200


class Scan(NamedTuple):
    findings: list[Finding]
    skipped: list[str]  # Each a path and why it was not read.


def scan_staged(repo: Repo, gate: Gate, files: Mapping[str, str] | None = None) -> Scan:
    """The lines that the next commit adds. Git itself honours GIT_INDEX_FILE."""
    files, unread = staged_files(repo) if files is None else files, Scan([], [])
    sizes = large_sizes(repo, files)
    wanted = {path: size for path, size in sizes.items() if _is_wanted(gate, path, unread)}
    for path in list(excess_binaries(repo, files, wanted)):
        why = f"binary, {wanted.pop(path) / 1e6:,.1f} MB; `git memo scan PATH` reads it"
        unread.skipped.append(f"{path} ({why})")
    without = [f":(top,literal,exclude){path}" for path in sizes.keys() - wanted.keys()]
    scan = _scan_diff(repo, gate, "diff", "--cached", paths=without)
    for parent in _merge_heads(repo) if scan.findings else ():
        scan = _shared(scan, _scan_diff(repo, gate, "diff", "--cached", parent, paths=without))
    return Scan(scan.findings, unread.skipped + scan.skipped)


def scan_message(repo: Repo, gate: Gate, message_file: str | os.PathLike[str]) -> Scan:
    return Scan(gate.scan_text(commit_text(repo, message_file), MESSAGE), [])


def scan_range(repo: Repo, gate: Gate, revisions: str) -> Scan:
    """Each commit's message and added lines: a secret that a later commit removes still counts."""
    options = ("--reverse", "--encoding=UTF-8", "--format=%x00%B%x00", "--parents")
    fields = repo.text("rev-list", *options, "--end-of-options", revisions, "--").split("\0")
    findings, skipped, parents = [], [], {}
    for header, message in zip(fields[::2], fields[1::2], strict=False):
        _, commit, *parents[commit] = header.split()
        findings += [each._replace(commit=commit) for each in gate.scan_text(message, MESSAGE)]
    for scan in _scan_commits(repo, gate, parents):
        findings += scan.findings
        skipped += scan.skipped
    return Scan(findings, skipped)


def scan_paths(repo: Repo | None, gate: Gate, paths: Sequence[str]) -> Scan:
    """Files, and all that folders hold. Inside `repo`, paths are given from its top."""
    files = (file for path in paths for file in _files(Path(path)))
    return _scan_files(gate, {_name(repo, file): file for file in files})


def scan_tracked(repo: Repo, gate: Gate) -> Scan:
    """The working tree's copy of each tracked file; in a bare repository, the files of HEAD."""
    if not repo.has_worktree:
        nothing = repo.text("hash-object", "-t", "tree", "--stdin")
        return _scan_diff(repo, gate, "diff-tree", nothing, "HEAD")
    names = os.fsdecode(repo.run("ls-files", "-z").stdout).split("\0")[:-1]
    return _scan_files(gate, {name: repo.root / name for name in names})


def _scan_commits(repo: Repo, gate: Gate, parents: dict[str, list[str]]) -> Iterator[Scan]:
    def against(pairs: Iterable[list[str]]) -> Scan:
        stdin = "".join(" ".join(pair) + "\n" for pair in pairs).encode()
        return _scan_diff(repo, gate, "diff-tree", "--stdin", "--root", stdin=stdin)

    plain = [[commit, *each] for commit, each in parents.items() if len(each) < 2]
    for start in range(0, len(plain), _COMMITS_AT_ONCE):
        yield against(plain[start : start + _COMMITS_AT_ONCE])
    for commit, each in parents.items():
        if len(each) > 1:
            scan = against([[commit, each[0]]])
            for parent in each[1:] if scan.findings else ():
                scan = _shared(scan, against([[commit, parent]]))
            yield scan


def _scan_diff(
    repo: Repo, gate: Gate, command: str, *args: str, stdin: bytes = b"", paths: Sequence[str] = ()
) -> Scan:
    magic = {"GIT_LITERAL_PATHSPECS": "0"} if paths else None
    patch = repo.run(command, *PATCH_OPTIONS, *args, "--", *paths, stdin=stdin, env=magic).stdout
    scan = Scan([], [])
    for hunk in parse_patch(patch):
        if hunk.added and _is_wanted(gate, hunk.path, scan):
            for each in gate.scan_text(_text(b"\n".join(hunk.lines)), hunk.path, hunk.added):
                scan.findings.append(
                    each._replace(line=each.line + hunk.offset, commit=hunk.commit)
                )
    return scan


def _merge_heads(repo: Repo) -> list[str]:
    """During pre-merge-commit there is no MERGE_HEAD yet, only a variable for each head."""
    file = repo.git_dir / "MERGE_HEAD"
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return file.read_text().split() if file.exists() else named


def _shared(first: Scan, second: Scan) -> Scan:
    """A merge adds only what is new to every parent."""
    both = set(second.findings)
    return Scan([each for each in first.findings if each in both], first.skipped)


def _scan_files(gate: Gate, files: dict[str, Path]) -> Scan:
    scan = Scan([], [])
    for name, file in files.items():
        if not _is_wanted(gate, name, scan):
            continue
        try:
            if file.is_file():
                scan.findings.extend(gate.scan_text(_text(file.read_bytes()), name))
            else:
                scan.skipped.append(f"{name} (not a file in the working tree)")
        except OSError as error:
            raise _unreadable(error) from error
    return scan


def _files(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise _unreadable(error)

    if os.path.lexists(path) and not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(set(folders) - {".git"})
        yield from (Path(folder, name) for name in sorted(names))


def _name(repo: Repo | None, file: Path) -> str:
    absolute = file.parent.resolve() / file.name
    inside = repo and absolute.is_relative_to(repo.root)
    return (absolute.relative_to(repo.root) if repo and inside else file).as_posix()


def _is_wanted(gate: Gate, path: str, scan: Scan) -> bool:
    """Whether to read `path`. An archive that the team has not allowed is noted in `scan`."""
    if gate.policy.allows_path(path):
        return False
    if archive := path.lower().endswith(_ARCHIVES):
        scan.skipped.append(f"{path} (an archive)")
    return not archive


def _text(data: bytes) -> str:
    """Secrets are ASCII, which is all that is left of UTF-16 once its NULs are dropped."""
    return data.replace(b"\0", b"").decode(errors="replace")


def _unreadable(error: OSError) -> MemoError:
    return MemoError(f"cannot scan {error.filename}: {error.strerror}")
