"""The options that shape weight-of-evidence bins, and fitting a table's columns by them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd

from sheetminer.core.arrays import Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import ColumnKind, kind_of
from sheetminer.core.options import Flag, PerColumn, Share, Text, WholeNumber, split_list
from sheetminer.core.parameters import Options
from sheetminer.core.progress import track
from sheetminer.preprocessing.breaks import parse_cuts, parse_groups
from sheetminer.stats.binning.woe import MIN_SHARE, MOST_BINS, WoeBins, fit_bins

_NEGATIVE_OR_FRACTION = re.compile(r"-.*|.*\.\d*[1-9]\d*")
_BIN_COUNT = WholeNumber("", "", least=2, most=MOST_BINS)


@dataclass(frozen=True)
class Bins(PerColumn):
    """The most bins (an int), the cuts of every numeric column (text), or bins for some columns (a dict)."""

    def parse(self, value: Any, columns: Collection[str]) -> Any:
        text = Text(self.label, self.help).parse(value, columns)
        if isinstance(value, Mapping) or "=" in text:
            return super().parse(value, columns)
        if len(split_list(text)) == 1 and not _NEGATIVE_OR_FRACTION.fullmatch(text.strip()):
            try:
                return _BIN_COUNT.parse(text.strip(" ,"), columns)
            except SheetminerError:
                raise SheetminerError(
                    f"A number of bins in `bins` is at least 2 and at most {MOST_BINS}. For a single cut, "
                    "name its column, as in Age=30.",
                    option="bins",
                ) from None
        parse_cuts(text)
        return text


@dataclass(frozen=True)
class Binning(Options):
    bins: Annotated[
        int | str | dict[str, str] | None,
        Bins(
            "Bins",
            "The most bins for a numeric column, or your own cuts and groups, as in "
            "Age=30,45,60; Region=North|East. By default up to 10 are found from the target.",
        ),
    ] = None
    monotone: Annotated[
        bool,
        Flag("Monotone", "Make WoE only rise or only fall along each numeric column whose bins are found."),
    ] = False
    min_share: Annotated[
        float,
        Share("Smallest bin", "The least share of the rows in a bin that is found.", most=0.5, advanced=True),
    ] = MIN_SHARE

    def fit(
        self, frame: pd.DataFrame, is_event: Mask, categorical: Collection[str] = ()
    ) -> dict[str, WoeBins]:
        """The bins of every column, from rows that all have a target."""
        given = self.bins if isinstance(self.bins, dict) else {}
        if stray := [name for name in given if name not in frame]:
            raise SheetminerError(
                f'"{stray[0]}" is in `bins`, but is not an input of numbers or categories.',
                option="bins",
                column=stray[0],
            )
        shared = self.bins if isinstance(self.bins, str) else None
        fitted = {}
        for name in track(list(frame), "Finding bins"):
            is_category = name in categorical or kind_of(frame[name]) is not ColumnKind.NUMBER
            text = given.get(name, None if is_category else shared)
            fitted[name] = fit_bins(
                frame[name],
                is_event,
                categorical=is_category,
                most=self.bins if isinstance(self.bins, int) else None,
                cuts=None if text is None or is_category else parse_cuts(text),
                groups=parse_groups(text) if text and is_category else (),
                monotone=self.monotone,
                min_share=self.min_share,
            )
        return fitted
