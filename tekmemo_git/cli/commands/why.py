"""Show the memory behind a file, a folder or one line.

Records are found by their paths and by the commits that wrote the line, across renames.
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby

from tekmemo_git.cli import options, render
from tekmemo_git.cli.empty import explain_empty
from tekmemo_git.cli.output import Screen, print_json
from tekmemo_git.provenance.why import why
from tekmemo_git.rows import Row
from tekmemo_git.workspace import Workspace

_HEADINGS = {
    "line": "From the commits that wrote this line",
    "file": "About this path",
    "folder": "Nearby",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="PATH[:LINE]", help="the code to ask about")
    options.add_limit(parser, None)
    options.add_json(parser)


def run(args: Namespace) -> None:
    workspace = Workspace()
    typed, line = args.target, None
    # Editors and compilers print PATH:LINE:COLUMN.
    located = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", typed)
    if located and not (workspace.repo.start / typed).exists():
        typed, line = located[1], int(located[2])
    records = why(workspace, workspace.repo.path_from_root(typed), line)[: args.limit]
    if args.json:
        print_json({"results": records})
    else:
        screen = Screen(workspace.repo)
        screen.show(_lines(screen, records))
    if not records:
        explain_empty(
            workspace, f"no record is tied to {typed}; `git memo recall` searches by words"
        )


def _lines(screen: Screen, records: list[Row]) -> Iterator[str]:
    groups = [(match, list(rows)) for match, rows in groupby(records, lambda row: row["match"])]
    for position, (match, rows) in enumerate(groups):
        yield from [""] if position else []
        yield from [screen.paint(_HEADINGS[match], "bold")] if len(groups) > 1 else []
        yield from render.hits(screen, rows)
