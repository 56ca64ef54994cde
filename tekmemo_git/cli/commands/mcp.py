"""Serve memory to a coding agent over the Model Context Protocol, on stdin and stdout.

The agent starts this itself: `claude mcp add memo -- git memo mcp`, or the like. What it writes
passes the secret gate, and the ledger shows that an agent wrote it.
"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--read-only", action="store_true", help="offer no tool that writes")
    parser.add_argument("--repo", metavar="PATH", help="the repository (default: the current one)")


def run(args: Namespace) -> None:
    root = Repo(args.repo).root
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise MemoError("the server needs version 2 of the MCP SDK; install `tekmemo-git[mcp]`")
    from tekmemo_git.mcp.server import new_server

    new_server(root, args.read_only).run("stdio")
