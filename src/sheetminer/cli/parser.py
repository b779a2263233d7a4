"""The parser of every command. A command's module is imported only when that command is chosen."""

import argparse
import difflib
import re
from importlib import import_module
from typing import Any, NoReturn

from sheetminer.core.errors import SheetminerError


class Parser(argparse.ArgumentParser):
    """`module` has `add_arguments(parser, words)` and `run(parsed)`, which returns the exit status."""

    def __init__(self, module: str | None = None, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        self._module = module

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._module:
            command = import_module(f"sheetminer.cli.{self._module}")
            command.add_arguments(self, args)
            self.set_defaults(run=command.run)
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown and unknown[0].startswith("--"):
            flag = unknown[0].partition("=")[0]
            known = set(re.findall(r"--[\w-]+", self.format_help()))
            near = difflib.get_close_matches(flag, known, n=1, cutoff=0.75)
            advice = f'Did you mean "{near[0]}"?' if near else f"See {self.prog} --help."
            raise SheetminerError(f"There is no option {flag}. {advice}")
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        raise SheetminerError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")
