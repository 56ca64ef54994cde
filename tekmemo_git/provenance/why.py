"""The records behind a file or a line, from their paths and from the history of the code."""

from __future__ import annotations

from collections.abc import Iterator

from tekmemo_git.errors import MemoError
from tekmemo_git.git import Repo, complaint
from tekmemo_git.index.index import Index
from tekmemo_git.provenance.stale import mark_stale
from tekmemo_git.records.read import in_force
from tekmemo_git.rows import Row
from tekmemo_git.workspace import Workspace, self_healing

_LOG = ("--literal-pathspecs", "log", "--no-show-signature", "--no-color")


@self_healing
def why(workspace: Workspace, path: str, line: int | None = None) -> list[Row]:
    """Records in force, closest first. `match` says if each is about the line, file or folder."""
    index = workspace.index()
    found: dict[str, Row] = {}
    for match, record in _candidates(workspace.repo, index, path, line):
        for current in in_force(index, record):
            via = {} if current is record else {"via": record["id"]}
            if current["tier"] == "durable":
                found.setdefault(current["id"], {**current, **via, "match": match})
    return mark_stale(workspace, list(found.values()))


def _candidates(repo: Repo, index: Index, path: str, line: int | None) -> Iterator[tuple[str, Row]]:
    commits, names = _file_history(repo, path)
    tied = index.for_paths(names)
    if not (commits or tied or (repo.root / path).exists()):
        raise MemoError(f"{path} is neither in the working tree nor in history; check the path")
    if line is not None:
        for commit in _line_history(repo, path, line):
            yield from (("line", record) for record in index.with_facet("commit", commit))
    exact = {record["id"] for record in index.with_facet("path", *names)}
    yield from (("file", record) for record in tied if record["id"] in exact)
    by_commit = reversed(index.with_facet("commit", *commits))
    yield from (("file", record) for record in by_commit if not record["paths"])
    yield from (("folder", record) for record in tied)


def _file_history(repo: Repo, path: str) -> tuple[list[str], list[str]]:
    """The commits that changed `path`, and every name that it has had."""
    if (repo.root / path).is_dir():
        return [], [path]
    options = ("--follow", "-z", "--name-only", "--format=%x01%H")
    entries = repo.text(*_LOG, *options, "--", path, check=False).split("\x01")[1:]
    fields = [[field.strip("\n") for field in entry.split("\0")] for entry in entries]
    names = [path, *(name for _, *touched in fields for name in touched if name)]
    return [commit for commit, *_ in fields], list(dict.fromkeys(names))


def _line_history(repo: Repo, path: str, line: int) -> list[str]:
    """The commits that made this line of the working tree what it is, newest first."""
    command = ("-c", "core.quotePath=false", "blame", "--porcelain", "-w", f"-L{line},{line}")
    blamed = repo.run(*command, "--", path, check=False)
    if blamed.returncode:
        raise MemoError(f"cannot trace line {line}: {complaint(blamed.stderr)}")
    header = blamed.stdout.decode(errors="surrogateescape").split("\n")
    commit, old_line = header[0].split()[:2]
    name = next(each[9:] for each in header if each.startswith("filename "))
    traced = (f"-L{old_line},{old_line}:{name}", "--no-patch", "--format=%H", commit)
    return list(dict.fromkeys([commit, *repo.text(*_LOG, *traced, check=False).split()]))
