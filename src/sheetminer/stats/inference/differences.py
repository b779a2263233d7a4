"""Tests and intervals for the difference between two groups, from their summaries."""

from dataclasses import dataclass, replace

import numpy as np

from sheetminer.core.arrays import Floats, Ints

_FEWEST_IN_A_CELL = 10
SKEWED = 2.0


@dataclass(frozen=True)
class Sample:
    size: float
    mean: float
    variance: float
    third: float
    """The third central moment."""

    @classmethod
    def of(cls, values: Floats, counts: Floats | None = None) -> "Sample":
        counts = np.ones(len(values)) if counts is None else counts
        size = float(counts.sum())
        mean = float(counts @ values / size) if size else np.nan
        apart = np.where(np.ptp(values) if len(values) else 0, values - mean, 0)
        variance = float(counts @ apart**2 / (size - 1)) if size > 1 else np.nan
        return cls(size, mean, variance, float(counts @ apart**3 / size) if size else np.nan)

    @classmethod
    def of_clusters(cls, values: Floats, counts: Floats, clusters: Ints) -> "Sample":
        """With the mean of the rows, and one value for each cluster, by the delta method for a ratio."""
        places = np.unique(clusters, return_inverse=True)[1]
        totals, sizes = np.bincount(places, values * counts), np.bincount(places, counts)
        if not sizes.any():
            return cls.of(values, counts)
        mean = totals.sum() / sizes.sum()
        return cls.of(mean + (totals - mean * sizes) / sizes.mean() * bool(np.ptp(values)))

    @property
    def is_skewed(self) -> bool:
        return abs(self.third) > SKEWED * self.variance**1.5


@dataclass(frozen=True)
class Difference:
    estimate: float
    lower: float
    upper: float
    p_value: float
    std_error: float
    test: str


def _student(estimate: float, error: float, df: float, alpha: float, test: str) -> Difference:
    from scipy.special import stdtr, stdtrit

    if not error:
        return Difference(estimate, np.nan, np.nan, np.nan, np.nan, test)
    reach = stdtrit(df, 1 - alpha / 2) * error
    return Difference(
        estimate, estimate - reach, estimate + reach, 2 * stdtr(df, -abs(estimate / error)), error, test
    )


def of_means(group: Sample, control: Sample, alpha: float = 0.05) -> Difference:
    """Welch's test. For skewed amounts, the most cautious of that, Student's and Hall's."""
    first, second = group.variance / group.size, control.variance / control.size
    error = float(np.sqrt(first + second))
    df = error**4 / (first**2 / (group.size - 1) + second**2 / (control.size - 1)) if error else np.nan
    plain = _student(group.mean - control.mean, error, df, alpha, "Welch's t test")
    if not (error and (group.is_skewed or control.is_skewed)):
        return plain
    skew = (group.third / group.size**2 - control.third / control.size**2) / error**3
    corrected = _with_skew(plain, skew, df, alpha, "Welch's t test, widened for skewed amounts")
    # A small group that happens to miss the rare large amounts understates its own spread.
    total = group.size + control.size - 2
    shared = ((group.size - 1) * group.variance + (control.size - 1) * control.variance) / total
    pooled = _student(plain.estimate, np.sqrt(shared / group.size + shared / control.size), df, alpha, "")
    return _widened(corrected, pooled.lower, pooled.upper, pooled.p_value)


def _widened(found: Difference, lower: float, upper: float, chance: float) -> Difference:
    return replace(
        found,
        lower=min(lower, found.lower),
        upper=max(upper, found.upper),
        p_value=max(chance, found.p_value),
    )


def of_pairs(changes: Sample, alpha: float = 0.05) -> Difference:
    error = float(np.sqrt(changes.variance / changes.size))
    plain = _student(changes.mean, error, changes.size - 1, alpha, "a paired t test")
    if not (error and changes.is_skewed):
        return plain
    skew = changes.third / changes.size**2 / error**3
    return _with_skew(plain, skew, changes.size - 1, alpha, "a paired t test, widened for skewed amounts")


def _with_skew(plain: Difference, skew: float, df: float, alpha: float, test: str) -> Difference:
    """Hall's transformation g(t) = t + at² + a²t³/3 + a/2, with a a third of the estimate's skewness."""
    from scipy.special import stdtr, stdtrit

    a, t, reach = skew / 3, plain.estimate / plain.std_error, stdtrit(df, 1 - alpha / 2)
    if abs(a) < 1e-9:
        return plain
    ends = (np.cbrt(1 + 3 * a * (np.array([reach, -reach]) - a / 2)) - 1) / a
    lower, upper = plain.estimate - ends * plain.std_error
    chance = 2 * stdtr(df, -abs(t + a * t**2 + a**2 * t**3 / 3 + a / 2))
    return _widened(replace(plain, test=test), lower, upper, chance)


def of_rates(group: Sample, control: Sample, alpha: float = 0.05) -> Difference:
    """A z test with Wald's interval or, for small counts, Fisher's exact test with Newcombe's."""
    from scipy.special import ndtr, ndtri

    sizes, rates = np.array([group.size, control.size]), np.array([group.mean, control.mean])
    cells = np.round([sizes * rates, sizes * (1 - rates)]).astype(np.int64)
    estimate, pooled = group.mean - control.mean, cells[0].sum() / sizes.sum()
    chance_error = float(np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum()))
    if cells.min() >= _FEWEST_IN_A_CELL:
        reach = ndtri(1 - alpha / 2) * np.sqrt((rates * (1 - rates) / sizes).sum())
        chance = 2 * ndtr(-abs(estimate) / chance_error)
        return Difference(
            estimate, estimate - reach, estimate + reach, chance, chance_error, "a z test of two rates"
        )
    from scipy.stats import fisher_exact
    from statsmodels.stats.proportion import confint_proportions_2indep

    lower, upper = confint_proportions_2indep(
        cells[0, 0], sizes[0], cells[0, 1], sizes[1], method="newcomb", alpha=alpha
    )
    return Difference(
        estimate, lower, upper, fisher_exact(cells).pvalue, chance_error or np.nan, "Fisher's exact test"
    )


def of_paired_rates(changes: Floats, alpha: float = 0.05) -> Difference:
    """McNemar's exact test, with Agresti and Min's interval. Each change is 1, 0 or −1."""
    from scipy.special import bdtr, ndtri

    up, down, size = int((changes > 0).sum()), int((changes < 0).sum()), len(changes) + 2
    centre, error = (up - down) / size, np.sqrt(up + down + 1 - (up - down) ** 2 / size) / size
    reach, chance = ndtri(1 - alpha / 2) * error, min(1, 2 * bdtr(min(up, down), up + down, 0.5))
    return Difference(
        float(changes.mean()),
        max(centre - reach, -1),
        min(centre + reach, 1),
        chance,
        error,
        "McNemar's exact test",
    )


def among_means(samples: list[Sample]) -> float:
    """The p-value of Welch's analysis of variance."""
    from statsmodels.stats.oneway import anova_generic

    means, variances, sizes = np.array([(one.mean, one.variance, one.size) for one in samples]).T
    return (
        float(anova_generic(means, variances, sizes, use_var="unequal").pvalue) if variances.all() else np.nan
    )


def among_counts(counts: Floats) -> tuple[float, str]:
    """The p-value that a table's rows all have the same shares, and the test's name."""
    from scipy.stats import chi2_contingency, random_table

    counts = np.round(counts[:, counts.any(axis=0)]).astype(np.int64)
    found = chi2_contingency(counts, correction=False)
    if found.expected_freq.min() >= 5:
        return float(found.pvalue), "a chi-square test"
    draws = random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(4_999)
    statistics = ((draws - found.expected_freq) ** 2 / found.expected_freq).sum(axis=(1, 2))
    return float((1 + (statistics >= found.statistic * (1 - 1e-9)).sum()) / 5_000), "a permutation test"
