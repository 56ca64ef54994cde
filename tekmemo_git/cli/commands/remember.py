"""Record a decision, constraint, goal or note.

Say what and why, so that it stands alone:

  git memo remember "Queue jobs in Postgres, because we already run it." --kind decision
"""

from argparse import ArgumentParser, Namespace

from tekmemo_git.cli import options
from tekmemo_git.cli.input import text_or_stdin
from tekmemo_git.cli.output import print_json
from tekmemo_git.consolidate.close import close_record
from tekmemo_git.rows import headline
from tekmemo_git.terminal import notice, printable
from tekmemo_git.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to remember, or - to read stdin")
    options.add_record_fields(parser)
    parser.add_argument("--id", help="an id of your own, instead of one made from the text")
    options.add_json(parser)


def run(args: Namespace) -> None:
    from tekmemo_git.records.write import remember

    workspace = Workspace()
    fields = options.record_fields(args, workspace.repo)
    result = remember(workspace, {"content": text_or_stdin(args.text), "id": args.id, **fields})
    key = result["id"]
    if args.json:
        print_json(result)
    else:
        print(printable(f"{'Remembered' if result['created'] else 'Already known as'} {key}"))
    if result["tier"] == "transient" and not args.tier:
        notice(
            f"it is transient ({result['tierReason']}), so recall leaves it out; "
            f"`git memo edit {key} --tier durable` changes that"
        )
    elif result["created"] and (close := close_record(workspace, key)):
        notice(f"close to {close['id']}: {headline(close)}")
        notice(f"if this replaces it: git memo edit {key} --supersedes {close['id']}")
