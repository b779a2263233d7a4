"""Times the four core worksheet functions against the usual library, a formula filled down, and long spills.

Each core function is given 5,000 x 12 cells as Excel sends them, in a warm process. "First" is a range that
it has not seen. "Usual" builds a DataFrame from the same rows and fits once. "Again" repeats the training
range with another new row, and "hash" is the cost of the cache key alone. Those times are medians. The other
tables take the largest of `--rows`, and a tenth of it.
"""

import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances
from sklearn.naive_bayes import GaussianNB
from statsmodels.stats.outliers_influence import variance_inflation_factor

import sheetminer as sm
from benchmarks import tables, timing
from sheetminer.engine import stored_models
from sheetminer.excel import call
from sheetminer.excel.values import ErrorValue
from sheetminer.excel.worksheet.cache import clear_caches, digest
from sheetminer.excel.worksheet.on_sheet import calculate
from sheetminer.report.plan import plan

ROWS, COLUMNS, REPEATS = 5_000, 12, 31
RANDOM = np.random.default_rng(1)
VALUES = RANDOM.normal(size=(ROWS, COLUMNS))
X = (tuple(f"x{at}" for at in range(COLUMNS)), *map(tuple, VALUES.tolist()))
Y = (("y",), *((float(event),) for event in VALUES[:, :3].sum(axis=1) + RANDOM.normal(size=ROWS) > 1))


def frame(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(list(rows[1:]), columns=rows[0])


def point() -> list[list[float]]:
    return [RANDOM.normal(size=COLUMNS).tolist()]


def usual_vif() -> object:
    design = frame(X).assign(constant=1.0).to_numpy()
    return [variance_inflation_factor(design, at) for at in range(COLUMNS)]


def usual_iv() -> object:
    x, y = frame(X), frame(Y)["y"]
    values = []
    for name in x:
        shares = pd.crosstab(pd.qcut(x[name], 10), y, normalize="columns")
        values.append(((shares[0] - shares[1]) * np.log(shares[0] / shares[1])).sum())
    return values


def usual_distance() -> object:
    return pairwise_distances(frame(X).to_numpy(), point()).tolist()


def usual_posterior() -> object:
    return GaussianNB().fit(frame(X).to_numpy(), frame(Y)["y"]).predict_proba(point())


CASES: dict[str, tuple[Callable[[], tuple[Any, ...]], Callable[[], object]]] = {
    "SM_VIF": (lambda: (X,), usual_vif),
    "SM_IV": (lambda: (X, Y), usual_iv),
    "SM_KNN_DISTANCE": (lambda: (point(), X), usual_distance),
    "SM_NB_POSTERIOR": (lambda: (point(), X, Y), usual_posterior),
}

TARGET, NUMBERS = "Personal Loan", ["Age", "Experience", "Income"]


@cache
def record(analysis: str) -> list[list[object]]:
    result = getattr(sm, analysis)(sm.sample("bank", 5_000), target=TARGET)
    return [[cell.value] for cell in plan(result)[-1].cells.values()]


def sent(bank: pd.DataFrame, *columns: str) -> Any:
    return tables.cells_of(bank[list(columns or bank)])


def _against_a_sample(bank: pd.DataFrame) -> list[Any]:
    return [sent(bank, *NUMBERS), sent(bank.head(500), *NUMBERS), sent(bank.head(500), TARGET)]


def _to_rake(bank: pd.DataFrame) -> list[Any]:
    table = bank[["Age", "Income"]]
    totals = table.to_numpy() * np.linspace(1, 2, len(table))[:, None]
    return [sent(table), totals.sum(axis=1, keepdims=True).tolist(), [totals.sum(axis=0).tolist()]]


SPILLS: dict[str, Callable[[pd.DataFrame], list[Any]]] = {
    "SM_KNN_DISTANCE": lambda bank: [[[40.0, 15.0, 80.0]], sent(bank, *NUMBERS)],
    "SM_KNN_PREDICT": lambda bank: [*_against_a_sample(bank), 5.0],
    "SM_NB_POSTERIOR": _against_a_sample,
    "SM_OUTLIER": lambda bank: [sent(bank, *NUMBERS)],
    "SM_PARTITION": lambda bank: [float(len(bank))],
    "SM_PCA": lambda bank: [sent(bank, *NUMBERS), 2.0],
    "SM_PREDICT": lambda bank: [record("logistic"), sent(bank)],
    "SM_RAKE": _to_rake,
    "SM_REASONS": lambda bank: [record("logistic"), sent(bank)],
    "SM_WOE_VALUE": lambda bank: [sent(bank, "Income"), sent(bank, "Income"), sent(bank, TARGET)],
}
"""The arguments of each function whose answer is as long as its data."""


def milliseconds(work: Callable[[], object], before: Callable[[], None] = lambda: None) -> float:
    times = []
    for _ in range(REPEATS):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def report(settings: Namespace) -> None:
    timing.head("Function", "First, ms", "Usual, ms", "Times as long", "Again, ms", "Hash, ms")
    for name in timing.chosen(list(CASES), settings.only):
        timing.row(name, *_measured(name, *CASES[name]))
    small, large = max(settings.rows) // 10, max(settings.rows)
    print(f"\nA formula filled down {small:,} cells, from a model of 5,000 rows.\n")
    timing.head("Function", "Model", "Each cell, ms", "Times unpacked")
    for name in timing.chosen(["SM_PREDICT", "SM_REASONS"], settings.only):
        for analysis in ("logistic", "forest", "boost"):
            # Reasons are slow, and a tenth of the cells shows as much.
            timing.row(
                name, analysis, *_filled_down(name, analysis, small if name == "SM_PREDICT" else small // 10)
            )
    print("\nA first call that spills a row for each row, best of five.\n")
    timing.head("Function", f"{small:,} rows, ms", f"{large:,} rows, ms", "Times as long")
    for name in timing.chosen(list(SPILLS), settings.only):
        few, many = _spilled(name, small), _spilled(name, large)
        timing.row(name, few, many, many / few)


def _measured(
    name: str, arguments: Callable[[], tuple[Any, ...]], usual: Callable[[], object]
) -> list[float]:
    assert not isinstance(call(name, *arguments())[0][0], ErrorValue)
    first = milliseconds(lambda: call(name, *arguments()), before=clear_caches)
    again = milliseconds(lambda: call(name, *arguments()))
    library, hashing = milliseconds(usual), milliseconds(lambda: [digest(one) for one in arguments()])
    return [first, library, first / library, again, hashing]


def _from_a_cell(name: str, *arguments: Any) -> list[list[Any]]:
    answer = calculate(name, arguments, ("", False), "")
    assert type(answer[0][0]) is not int, call(name, *arguments)[0][0]
    return answer


def _filled_down(name: str, analysis: str, cells: int) -> tuple[float, int]:
    model = record(analysis)
    inputs = stored_models.model_in_cells([cell for (cell,) in model]).raw_columns
    rows = sent(sm.sample("bank", cells), *inputs)[1:]
    clear_caches()
    stored_models.unpack_model.cache_clear()
    seconds = timing.timed(lambda: [_from_a_cell(name, model, [row]) for row in rows])[1]
    return 1000 * seconds / cells, stored_models.unpack_model.cache_info().misses


def _spilled(name: str, rows: int) -> float:
    arguments = SPILLS[name](sm.sample("bank", rows))
    answer, seconds = timing.timed(lambda: clear_caches() or _from_a_cell(name, *arguments), 5)
    assert len(answer) == rows
    return 1000 * seconds
