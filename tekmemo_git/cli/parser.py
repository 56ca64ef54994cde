"""Building the parser of the one command that was asked for."""

from __future__ import annotations

import argparse
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from tekmemo_git.model.errors import UsageError


class Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(**kwargs, allow_abbrev=False, formatter_class=_Formatter)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} -h`")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # A fixed width also spares every command argparse's import of shutil.
        super().__init__(prog, max_help_position=28, width=96)


def command_parser(name: str) -> Parser:
    module = _module(name)
    parser = Parser(prog=f"git memo {name}", description=module.__doc__)
    module.configure(parser)
    return parser


def run_command(name: str, arguments: list[str]) -> int | None:
    code: int | None = _module(name).run(command_parser(name).parse_args(arguments))
    return code


def _module(name: str) -> ModuleType:
    return import_module(f"tekmemo_git.cli.commands.{'import_' if name == 'import' else name}")
