"""A sheet whose drop-down cell charts any one of many series, through ordinary formulas."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.projection import BOUNDED, Projection, Request
from sheetminer.analyses.timeseries.forecast.wording import forecast_lines
from sheetminer.analyses.timeseries.timeline import Timeline
from sheetminer.core.blocks import Chart, Entry, Sheet, Table
from sheetminer.core.formulas import Formula, Ref
from sheetminer.report.formats import fitting_format

_MOST_PAST, _MOST_AHEAD = 156, 120
_MOST_ROWS = 500_000
_CHOSEN, _PLACE = Ref("chart_choice", "series", 0), Ref("chart_choice", "number", 0)


def chooser_sheets(
    series: Sequence[tuple[str, Timeline, Projection]],
    longest: Timeline,
    request: Request,
    time: str,
    adds: bool,
) -> list[Sheet]:
    """The sheet, and then the hidden ones that it looks things up in. It opens on the first series."""
    ahead = min(request.horizon, _MOST_AHEAD)
    back = min(len(longest), _MOST_PAST, max(3 * longest.season, 3 * ahead, 36))
    offered = series[: _MOST_ROWS // max(back, ahead)]
    times = longest.times(ahead)[-back - ahead :]
    recent = [found.past(line, request.value)[-back:] for _, line, found in offered]
    # A formula cannot leave a gap in a chart without showing an error, so a late start is padded.
    padded = [np.pad(y, (back - len(y), 0), constant_values=0 if adds else y[0]) for y in recent]
    stored = {
        "past": pd.DataFrame({"actual": np.concatenate(padded)}),
        "future": pd.DataFrame(
            np.vstack([found.figures[:ahead] for _, _, found in offered]), columns=BOUNDED
        ),
    }
    shape = fitting_format(stored["future"]["forecast"])
    past = _looked_up("past", "Its past", times[:back], stored["past"], shape)
    future = _looked_up("future", "Its forecast", times[back:], stored["future"], shape)
    choices = pd.DataFrame(
        {"series": [name for name, _, _ in offered], "number": np.arange(1, len(offered) + 1)}
    )
    listed = Ref("chart_series", "series")
    limit = f" The list holds the {len(offered):,} largest." if len(offered) < len(series) else ""
    control = Table(
        "chart_choice",
        "Choose a series",
        choices[:1],
        caption=f"Click the shaded cell and pick from its list.{limit} Before it began, a series is shown "
        f"{'as zero' if adds else 'at its first value'}.",
        headings={"number": "Place in list"},
        entries={(0, "series"): Entry(choices=listed)},
        formulas={
            "number": Formula(
                "SUMPRODUCT(MAX(EXACT({0},{1})*{2}))", listed, _CHOSEN, Ref("chart_series", "number")
            )
        },
    )
    lines = forecast_lines(request.value, past, future, request.confidence)
    chart = Chart(
        "scatter", offered[0][0], time, request.value, lines, size="full", live_titles={"title": _CHOSEN}
    )
    workings = {"series": choices, **stored}
    return [
        Sheet("Chart", [control, chart, future, past]),
        *(
            Sheet(
                f"Chart {name.title()}",
                [Table(f"chart_{name}", "The figures behind the chart", frame)],
                hidden=True,
            )
            for name, frame in workings.items()
        ),
    ]


def _looked_up(name: str, title: str, times: np.ndarray, stored: pd.DataFrame, shape: str) -> Table:
    """The chosen series' rows of `stored`, which holds as many for each series."""
    formulas = {
        (at, column): Formula(
            'IF({0}=0,"",INDEX({1},({0}-1)*{2}+{3}))',
            _PLACE,
            Ref(f"chart_{name}", column),
            len(times),
            at + 1,
        )
        for at in range(len(times))
        for column in stored
    }
    frame = pd.concat([pd.Series(times, name="time"), stored[: len(times)]], axis=1)
    return Table(f"chosen_{name}", title, frame, formats=dict.fromkeys(stored, shape), formulas=formulas)
