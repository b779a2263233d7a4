"""The year and the month to date, against the same days a year before."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheetminer.analyses.shared.orders.lines import (
    DAY,
    DECIMALS,
    OrderLines,
    day,
    largest_first,
    money,
    share_of,
)
from sheetminer.core.blocks import CHANGE, COUNT, MONEY, Table
from sheetminer.core.words import percent

SALES, MARGIN = "Sales", "Margin"
_MEASURES = {
    SALES: ("amount", "sum"),
    "Returns": ("returns", "sum"),
    "Units": ("quantity", "sum"),
    "Orders": ("order", "nunique"),
    "Customers": ("buyer", "nunique"),
    MARGIN: ("margin", "sum"),
}
AMOUNTS = (SALES, "Returns", MARGIN)
_YEAR = pd.DateOffset(years=1)


@dataclass(frozen=True)
class Span:
    name: str
    first: pd.Timestamp
    last: pd.Timestamp

    def year_before(self) -> "Span":
        """The same span a year earlier. One that ends a month ends that month, however long February is."""
        last = self.last + DAY - _YEAR - DAY if self.last.is_month_end else self.last - _YEAR
        return Span(self.name, self.first - _YEAR, last)

    def of(self, lines: OrderLines) -> pd.DataFrame:
        return lines.between(self.first, self.last)


def spans_to_date(as_of: pd.Timestamp, year_start: int) -> tuple[Span, Span]:
    opening = pd.Timestamp(as_of.year - (as_of.month < year_start), year_start, 1)
    return Span("Year to date", opening, as_of), Span("Month to date", as_of.replace(day=1), as_of)


def measures(lines: OrderLines) -> dict[str, tuple[str, str]]:
    """The measures that the table can give, as pandas aggregations."""
    held = set(lines.frame) - (set() if "customer" in lines.columns else {"buyer"})
    return {name: how for name, how in _MEASURES.items() if how[0] in held}


def to_date_table(lines: OrderLines, spans: tuple[Span, Span]) -> Table:
    rows, reasons = [], []
    for span in spans:
        before = span.year_before()
        now, then, covered = span.of(lines), before.of(lines), before.first >= lines.start
        rows += [
            (span.name, name, now[column].agg(how), then[column].agg(how) if covered else np.nan)
            for name, (column, how) in measures(lines).items()
        ]
        against = f"against {day(before.first)} to {day(before.last)}"
        reasons.append(
            f"{span.name} is {day(span.first)} to {day(span.last)}, "
            + (against if covered else f"and the data does not go back to {day(before.first)}")
        )
    frame = pd.DataFrame(rows, columns=["period", "measure", "this_year", "last_year"]).round(DECIMALS)
    frame["change"] = share_of(frame["this_year"], frame["last_year"]) - 1
    formats = {
        (at, column): MONEY if name in AMOUNTS else COUNT
        for at, name in enumerate(frame["measure"])
        for column in ("this_year", "last_year")
    }
    return Table(
        "to_date",
        "Year and month to date",
        frame,
        caption=f"{'. '.join(reasons)}. Sales are net of returns, which are the lines below zero. "
        "A change needs a base above zero.",
        formats={"this_year": MONEY, "last_year": MONEY, "change": CHANGE, **formats},
    )


def to_date_findings(lines: OrderLines, table: Table, spans: tuple[Span, Span]) -> list[str]:
    findings = []
    for span, row in zip(spans, table.frame[table.frame["measure"] == SALES].itertuples(), strict=True):
        if np.isnan(row.last_year):
            against = "; the data does not cover the same days last year"
        elif np.isnan(row.change) or not row.change:
            against = f", against {money(row.last_year)} on the same days last year"
        else:
            way = "up" if row.change > 0 else "down"
            against = (
                f", {way} {percent(abs(row.change))} on the same days last year ({money(row.last_year)})"
            )
        if span.first < lines.start:
            against += f". It starts only on {day(lines.start)}"
        findings.append(f"{span.name}, sales to {day(span.last)} are {money(row.this_year)}{against}.")
    return [findings[0] + lines.shortfall(), findings[1]]


def groups_to_date(lines: OrderLines, spans: tuple[Span, Span], part: str) -> Table:
    def sales(span: Span) -> pd.Series:
        return span.of(lines).groupby(part, observed=False)["amount"].sum().round(DECIMALS)

    columns: dict[str, pd.Series] = {}
    headings = {part: lines.columns[part]}
    for key, span in zip(("ytd", "mtd"), spans, strict=True):
        now, then = sales(span), sales(span.year_before())
        then = then if span.year_before().first >= lines.start else then * np.nan
        columns |= {key: now, f"{key}_last_year": then, f"{key}_change": share_of(now, then) - 1}
        headings |= {key: span.name, f"{key}_last_year": "Last year", f"{key}_change": "Change"}
    return Table(
        f"{part}_to_date",
        f"Sales to date by {lines.columns[part]}",
        largest_first(pd.DataFrame(columns), "ytd").reset_index().astype({part: "str"}),
        caption="Last year is undefined where the data does not cover it, and a change needs a base "
        "above zero.",
        formats={name: CHANGE if name.endswith("change") else MONEY for name in columns},
        headings=headings,
    )
