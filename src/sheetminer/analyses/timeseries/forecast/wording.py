"""The sentences, chart and table of effects that the reports on one series and on many share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sheetminer.analyses.timeseries.forecast.calendar import is_daily_or_finer, whole_cycle
from sheetminer.analyses.timeseries.forecast.projection import BOUNDED, Projection, Request
from sheetminer.analyses.timeseries.timeline import Timeline, period_examples, time_label
from sheetminer.core.arrays import Floats, Mask
from sheetminer.core.blocks import CHANGE, P_VALUE, Chart, Series, Table
from sheetminer.core.words import count, listing, number, percent, quoted
from sheetminer.stats.forecasting.methods import INTERMITTENT
from sheetminer.stats.probability import Z_95
from sheetminer.stats.scores.metrics import ratio

_MOST_NAMED = 3
FLOORED = "The series has never been negative, so figures below zero are shown as zero."


def span_before(line: Timeline, y: Floats, size: int) -> tuple[int, float]:
    """Like for like: how far back the same seasons lie, in whole cycles, and their mean then."""
    # Weeks of days are set against last year's, and hours against last week's.
    cycle = whole_cycle(line, 364 if line.freq.unit.endswith("day") and size >= 28 else 7)
    back = -(-size // cycle) * cycle
    return back, float(y[-back:][:size].mean()) if back <= len(y) else np.nan


def headline(line: Timeline, name: str, y: Floats, frame: pd.DataFrame, confidence: float) -> str:
    first, size, unit = frame.iloc[0], len(frame), line.freq.unit
    opening = (
        f"{name} is forecast at {number(first['forecast'])} for "
        f"{time_label(frame['time'].to_numpy()[0], line.freq)}, with a "
        f"{percent(confidence)} interval of {number(first['lower'])} to {number(first['upper'])}."
    )
    back, before = span_before(line, y, size)
    if size < 2 or not before > 0 or y.min() < 0:
        return opening
    change = round(frame["forecast"].mean() / before - 1, 3)
    against = f"{percent(abs(change))} {'above' if change >= 0 else 'below'}" if change else "level with"
    earlier = f"the last {size}" if back == size else f"the same span {back} {unit}s earlier"
    return (
        f"{opening} The next {size} {unit}s average {number(frame['forecast'].mean())}, {against} {earlier}."
    )


def shown_periods(line: Timeline, horizon: int) -> int:
    return max(6 * horizon, 5 * line.season, 60)


def forecast_chart(
    line: Timeline, name: str, y: Floats, future: pd.DataFrame, time: str, confidence: float
) -> Chart:
    recent = pd.DataFrame({"time": line.times(), "actual": y}).tail(shown_periods(line, len(future)))
    last = recent.iloc[-1:]
    joined = pd.concat(
        [pd.DataFrame({"time": last["time"], **dict.fromkeys(BOUNDED, last["actual"])}), future]
    )
    return Chart(
        "scatter",
        f"{name} and its forecast",
        time,
        name,
        forecast_lines(name, recent, joined, confidence),
        size="full",
    )


def forecast_lines(
    name: str, past: Table | pd.DataFrame, future: Table | pd.DataFrame, confidence: float
) -> list[Series]:
    return [
        Series(name, past, "time", "actual", weight=1.5),
        Series("Forecast", future, "time", "forecast", colour=3, weight=2.25),
        Series(f"{percent(confidence)} interval", future, "time", "upper", "dashed"),
        Series("Lower", future, "time", "lower", "dashed", legend=False),
    ]


def effects_table(effects: pd.DataFrame, value: str, headings: dict[str, str]) -> Table:
    from scipy.special import ndtr

    size, error = effects["effect"], effects["std_error"]
    frame = effects.assign(
        lower=size - Z_95 * error, upper=size + Z_95 * error, p_value=2 * ndtr(-np.abs(ratio(size, error)))
    )
    share = frame.pop("share")
    # A series may have changed its size since a holiday was last seen, so each row says what it is of.
    if (usual := (size / share).where((effects["kind"] == "holiday") & (share != 0))).count():
        frame["ordinary"] = usual
    return Table(
        "effects",
        f"What moves {value}",
        frame.assign(share=share) if share.count() else frame,
        caption="The effect is what a yes, a holiday or one more of a number has added in a period, with the "
        "trend and seasons allowed for. A holiday's effect is on an ordinary period of the size shown: the "
        "forecast's if it has that holiday on a working day, or else that of past years. Lower and upper "
        "bound a 95% interval. An input that never varied on its own has no effect to show, and one that "
        "does not grow with the level has no percentage.",
        missing="–",
        formats={"p_value": P_VALUE, "share": CHANGE},
        headings=headings | {"share": "Effect, %", "ordinary": "Ordinary period"},
    )


def _size(effect: float, share: float) -> str:
    """As a share where there is one, since an amount is on the scale of past years."""
    return ("+" if effect > 0 else "") + (number(effect) if np.isnan(share) else percent(round(share, 2)))


def effects_finding(effects: pd.DataFrame, value: str, unit: str) -> str:
    holiday, known = effects["kind"] == "holiday", effects["effect"].notna()
    strength = np.nan_to_num(ratio(effects["effect"].abs(), effects["std_error"]), nan=np.inf)
    ranked = effects.assign(clear=strength > Z_95).iloc[np.argsort(-strength, kind="stable")]
    sentences = []
    for row in ranked[(~holiday & known)[ranked.index]].head(_MOST_NAMED).itertuples():
        cause = f'Each extra 1 of "{row.input}"' if row.kind == "number" else f'A {unit} with "{row.input}"'
        cause = cause.replace("A hour", "An hour").replace("A open", "An open")
        doubt = "" if row.clear else ", which could be chance"
        sentences.append(
            f"{cause} {'raises' if row.effect >= 0 else 'lowers'} {value} by "
            f"{number(abs(row.effect))}{doubt}."
        )
    if holiday.any():
        from scipy.special import chdtrc

        # Among twenty holidays one would pass by chance, so first they must all be clear together.
        together = (strength[holiday & known] ** 2).sum()
        is_real = chdtrc(max((holiday & known).sum(), 1), together) < 0.05
        clear = ranked[(holiday & known)[ranked.index] & ranked["clear"] & is_real]
        size = "share" if "share" in clear and clear["share"].notna().all() else "effect"
        largest = clear.sort_values(size, key=abs, ascending=False).head(_MOST_NAMED).itertuples()
        named = listing(
            f"{row.input} ({_size(row.effect, getattr(row, 'share', np.nan))})" for row in largest
        )
        sentences.append(
            f"The days that move {value} most{', in proportion' * (size == 'share')}: {named}."
            if named
            else "No one holiday's own past shows a clear effect."
        )
    if unknown := list(effects["input"][~holiday & ~known]):
        sentences.append(
            f"The forecast cannot use {quoted(unknown)}: in the past it never varied apart from the other "
            "terms."
        )
    return " ".join(sentences)


def irregularities(line: Timeline, request: Request, found: Projection) -> Iterator[str]:
    """What sets the series apart from a steady one, and what was done about it."""
    y, unit = line.values[request.value].to_numpy(), line.freq.unit
    if found.idle:
        yield (
            f"It has been zero for the last {count(found.idle, unit)}, unlike before, so it is taken to have "
            "stopped. If it will start again, set `end` to its last active day."
        )
    if found.closed is not None and len(shut := np.flatnonzero(found.closed[len(y) :])):
        yield (
            f"It is closed at the same times as a rule, so the forecast is zero for {count(len(shut), unit)} "
            f"({period_examples(line.first + len(y) + shut, line.freq)})."
            + " Its gaps at those times are taken for closures too, whatever they were filled with."
            * bool((found.closed[: len(y)] & line.absent & (y != 0)).any())
        )
    if found.method == INTERMITTENT:
        yield (
            f"It is a slow mover, with nothing in {percent((y[found.late_start :] == 0).mean())} of its "
            f"{unit}s. The forecast is the average to plan on, and no single {unit} need be near it."
        )
    if found.shocks and len(odd := np.flatnonzero(found.shocks.found & _worth_naming(line) & ~line.absent)):
        expected = found.shocks.cleaned
        worst = np.sort(odd[np.argsort(-np.abs(y - expected)[odd], kind="stable")[:_MOST_NAMED]])
        named = [
            f"{time_label(line.times()[at], line.freq)} ({number(y[at])} against an expected "
            f"{number(expected[at])})"
            for at in worst
        ]
        named += [f"{len(odd) - len(worst)} more"] if len(odd) > len(worst) else []
        older = int((found.shocks.found & ~line.absent).sum()) - len(odd)
        also = f" So {'is' if older == 1 else 'are'} {count(older, unit)} from over a year ago." * bool(older)
        yield (
            f"Taken as a one-off shock, and not repeated: {listing(named)}.{also} To plan for a promotion"
            + (", set `inputs`." if request.holidays else " or a holiday, set `inputs` or `holidays`.")
        )
    if found.shocks and found.shocks.unsettled:
        yield (
            f"The latest value, {number(y[-1])}, is far from what was expected, and the forecast follows it "
            "in part. If it is a one-off or incomplete, set `end` to before it."
        )
    if found.unplanned:
        yield (
            f"{quoted(found.unplanned)} has no future values, so it was forecast from its own past. To plan "
            f'it, add rows with "{request.value}" left blank.'
        )


def _worth_naming(line: Timeline) -> Mask:
    """Among days or hours, an odd one is news for a year."""
    times = line.times()
    return (
        times > times[-1] - np.timedelta64(366, "D") if is_daily_or_finer(line) else np.ones(len(line), bool)
    )
