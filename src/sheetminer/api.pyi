# Written by docs/generate.py. Change the declarations, and run it again.
from collections.abc import Iterable
from typing import Any, TypeAlias, TypedDict, Unpack

from sheetminer.engine.loading import Data
from sheetminer.core.result import Result as Result
from sheetminer.data.samples import sample as sample
from sheetminer.engine.exporting import export as export
from sheetminer.engine.replay import rerun as rerun
from sheetminer.engine.streaming import stream as stream
from sheetminer.io.read import read as read
from sheetminer.report.save import save as save

_Flag: TypeAlias = bool | str | None
_Num: TypeAlias = float | str | None
_Str: TypeAlias = str | None
_Strs: TypeAlias = Iterable[str] | None

class _Reading(TypedDict, total=False):
    sheet: Any
    range: Any
    header: _Flag
    dayfirst: _Flag
    decimal: _Str
    skip_totals: _Flag
    skip_filtered: _Flag
    encoding: Any
    delimiter: _Str
    kinds: Any
    roles: Any
    query: Any

def auto(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., models: _Strs = ..., folds: _Num = ...,
        search: _Str = ..., budget: _Num = ..., blend: _Flag = ..., learning_curve: _Flag = ...,
        bias_variance: _Flag = ..., scheduler: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Do a whole first analysis: say what predicts the target, how well, and what to distrust."""
def boost(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., rounds: _Num = ..., rate: _Num = ...,
        leaves: _Num = ..., min_leaf: _Num = ..., share_of_inputs: _Num = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number by adding small trees, each mending the last."""
def calculate(data: Data, *, name: Any, formula: Any, **reading: Unpack[_Reading]) -> Result:
    """Add a column that a formula works out for each row."""
def campaign(data: Data, *, model: Any, value: Any, cost: _Num, budget: _Num = ..., event: Any = ...,
        event_rate: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Choose whom to contact, and see the responses and profit to expect."""
def chart(data: Data, *, kind: _Str = ..., inputs: _Strs = ..., by: _Str = ..., bin_width: _Num = ...,
        value: _Str = ..., average: _Flag = ..., shares: _Flag = ..., goal: Any = ..., bands: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Draw a histogram, box plot, scatter, scatter matrix, bar, line, heat map, stacked bar or bullet
    graph."""
def clean(data: Data, *, inputs: _Strs = ..., target: _Str = ..., missing: _Str = ..., fill: Any = ...,
        duplicates: _Flag = ..., key: _Strs = ..., ranges: Any = ..., invalid: _Str = ...,
        outliers: _Str = ..., rule: _Str = ..., reach: _Num = ..., repeat: _Flag = ...,
        remove_held_out: _Flag = ..., partition: _Str = ..., letters: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Deal with duplicates, impossible values, outliers and blanks, and list every change."""
def cluster(data: Data, *, inputs: _Strs = ..., exclude: _Strs = ..., target: _Str = ..., method: _Str = ...,
        k: _Num = ..., max_k: _Num = ..., linkage: _Str = ..., start: Any = ..., scale: _Flag = ...,
        keep_outliers: _Flag = ..., seed: _Num = ..., partition: _Str = ..., letters: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Group the rows that are alike, and say what sets each group apart."""
def clv(data: Data, *, date: _Str = ..., amount: _Str = ..., customer: _Str = ..., as_of: Any = ...,
        order: _Str = ..., department: _Str = ..., category: _Str = ..., item: _Str = ..., store: _Str = ...,
        segment: _Str = ..., quantity: _Str = ..., price: _Str = ..., discount: _Str = ...,
        no_customer: Any = ..., cost_rates: Any = ..., rate_table: Any = ..., cost_rate: _Num = ...,
        cost: _Str = ..., profit: _Str = ..., months: _Num = ..., promotion: _Str = ..., promoted: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Work out each customer's revenue and margin, and predict who will come back and what they will
    spend."""
def compare(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., models: _Strs = ..., folds: _Num = ...,
        search: _Str = ..., budget: _Num = ..., blend: _Flag = ..., learning_curve: _Flag = ...,
        bias_variance: _Flag = ..., scheduler: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Try every model on the same rows, rank them, and keep the best."""
def compare_groups(data: Data, *, by: _Str, value: _Str, control: Any = ..., event: Any = ...,
        paired: _Str = ..., group: _Str = ..., out_of: _Str = ..., counts: _Str = ..., shares: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Say how much groups differ, and whether chance could explain it, as in an A/B test."""
def confusion(data: Data, *, actual: _Str, predicted: _Str, partition: _Str = ..., letters: Any = ...,
        weights: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Judge predicted classes against the actual ones, when there are only labels and no scores."""
def correlate(data: Data, *, inputs: _Strs = ..., exclude: _Strs = ..., method: _Str = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Find the columns of numbers that rise and fall together."""
def customers(data: Data, *, date: _Str = ..., amount: _Str = ..., customer: _Str = ..., as_of: Any = ...,
        order: _Str = ..., department: _Str = ..., category: _Str = ..., item: _Str = ..., store: _Str = ...,
        segment: _Str = ..., quantity: _Str = ..., price: _Str = ..., discount: _Str = ...,
        no_customer: Any = ..., months: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Turn order lines into a row for each customer, ready for a model of who will buy again."""
def describe(data: Data, *, inputs: _Strs = ..., by: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Summarise every column, chart how it is spread, and check the data's quality."""
def discriminant(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., priors: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Classify each row by the class centre that it lies nearest to."""
def draw_sample(data: Data, *, size: _Num = ..., share: _Num = ..., replace: _Flag = ...,
        stratify: _Str = ..., allocation: _Str = ..., seed: _Num = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Draw rows at random, from the whole table or from each of its groups."""
def ensemble(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., method: _Str = ..., models: _Strs = ...,
        rounds: _Num = ..., depth: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Combine many models into one: by bagging, by AdaBoost, or by a vote or an average."""
def explain(data: Data, *, model: Any, reasons: _Num = ..., case: _Num = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Say why each row gets its prediction, and how each input moves it."""
def filter_rows(data: Data, *, where: Any, **reading: Unpack[_Reading]) -> Result:
    """Keep the rows for which a formula is true."""
def forecast(data: Data, *, value: _Str, time: _Str = ..., frequency: _Str = ..., aggregate: _Str = ...,
        season: _Num = ..., start: Any = ..., end: Any = ..., gaps: _Str = ..., by: _Strs = ...,
        horizon: _Num = ..., method: _Str = ..., window: _Num = ..., alpha: _Num = ..., beta: _Num = ...,
        gamma: _Num = ..., trend: _Str = ..., seasonal: _Str = ..., degree: _Num = ..., order: Any = ...,
        log: _Flag = ..., inputs: _Strs = ..., holidays: Any = ..., validation: _Num = ...,
        confidence: _Num = ..., scheduler: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Forecast a series, or one for each product or store, with intervals."""
def forest(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., trees: _Num = ..., balanced: _Flag = ...,
        share_of_inputs: _Num = ..., min_leaf: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number by averaging many different trees."""
def join(data: Data, *, table: Any, on: _Strs = ..., right_on: _Strs = ..., columns: _Strs = ...,
        how: _Str = ..., repeats: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Look up columns from another table, on one key or several."""
def knn(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., k: _Num = ..., max_k: _Num = ...,
        scale: _Flag = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number from the most similar training rows."""
def lift(data: Data, *, actual: _Str, score: _Str, event: Any = ..., likelier: _Str = ..., cutoff: _Num = ...,
        value: _Num = ..., cost: _Num = ..., cost_fp: _Num = ..., cost_fn: _Num = ..., partition: _Str = ...,
        letters: Any = ..., weights: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Judge any column of scores against what really happened, with lift, gains and ROC charts."""
def linear(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., select: _Str = ..., penalty: _Str = ...,
        strength: _Num = ..., powers: Any = ..., interactions: _Strs = ..., robust: _Flag = ...,
        confidence: _Num = ..., log_target: _Flag = ..., intercept: _Flag = ..., even_spread: _Flag = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Predict a number as a weighted sum of the inputs."""
def logistic(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., select: _Str = ..., penalty: _Str = ...,
        strength: _Num = ..., powers: Any = ..., interactions: _Strs = ..., robust: _Flag = ...,
        confidence: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict the odds of a class from a weighted sum of the inputs."""
def monitor(data: Data, *, model: Any, challenger: Any = ..., time: _Str = ..., frequency: _Str = ...,
        reference: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Check whether stored models still suit recent rows."""
def naive_bayes(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., priors: Any = ..., alpha: _Num = ...,
        measured: _Flag = ..., **reading: Unpack[_Reading]) -> Result:
    """Classify by multiplying together the evidence from each input."""
def neural(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., hidden: Any = ..., activation: _Str = ...,
        decay: _Num = ..., epochs: _Num = ..., by_epoch: _Flag = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number with a small neural network."""
def partition(data: Data, *, validation: _Num = ..., test: _Num = ..., stratify: _Str = ...,
        oversample: _Str = ..., event: Any = ..., by: _Str = ..., letters: Any = ..., group: _Str = ...,
        find_groups: _Flag = ..., time: _Str = ..., weights: _Str = ..., seed: _Num = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Divide the rows into training, validation and test sets."""
def pca(data: Data, *, inputs: _Strs = ..., exclude: _Strs = ..., target: _Str = ..., components: _Num = ...,
        variance: _Num = ..., scale: _Flag = ..., keep: _Flag = ..., partition: _Str = ...,
        letters: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Replace many related columns of numbers by a few that hold most of their variation."""
def perceptron(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., epochs: _Num = ..., plain: _Flag = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Classify with a straight boundary that is corrected one mistake at a time."""
def rake(data: Data, *, by: _Strs = ..., value: _Str = ..., totals: Any = ..., totals_table: Any = ...,
        weights: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Scale a table to meet new row and column totals, while keeping its pattern."""
def recommend(data: Data, *, customer: _Str = ..., item: _Str = ..., rating: _Str = ..., top: _Num = ...,
        method: _Str = ..., neighbours: _Num = ..., seed: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Suggest new items to each customer, from everyone's purchases or ratings."""
def rfm(data: Data, *, date: _Str = ..., amount: _Str = ..., customer: _Str = ..., as_of: Any = ...,
        order: _Str = ..., department: _Str = ..., category: _Str = ..., item: _Str = ..., store: _Str = ...,
        segment: _Str = ..., quantity: _Str = ..., price: _Str = ..., discount: _Str = ...,
        no_customer: Any = ..., loyal_months: _Num = ..., recency: _Str = ..., frequency: _Str = ...,
        monetary: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Score customers on how recently, how often and how much they bought, and find the loyal ones."""
def rules(data: Data, *, inputs: _Strs = ..., layout: _Str = ..., min_support: _Num = ...,
        min_count: _Num = ..., min_confidence: _Num = ..., max_length: _Num = ..., max_consequent: _Num = ...,
        separator: Any = ..., match_case: _Flag = ..., **reading: Unpack[_Reading]) -> Result:
    """Find the items that are bought together, as rules of the form "if this, then also that"."""
def sales(data: Data, *, date: _Str = ..., amount: _Str = ..., customer: _Str = ..., as_of: Any = ...,
        order: _Str = ..., department: _Str = ..., category: _Str = ..., item: _Str = ..., store: _Str = ...,
        segment: _Str = ..., quantity: _Str = ..., price: _Str = ..., discount: _Str = ...,
        no_customer: Any = ..., cost_rates: Any = ..., rate_table: Any = ..., cost_rate: _Num = ...,
        cost: _Str = ..., profit: _Str = ..., top: _Num = ..., year_start: _Num = ..., since: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Report sales for the year and the month to date, what sells, and a dashboard with drop-down cells."""
def score(data: Data, *, model: Any, formulas: _Flag = ..., keep: _Flag = ..., cutoff: _Num = ...,
        reasons: _Num = ..., approve_from: _Num = ..., event_rate: _Num = ..., renamed: Any = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Apply a stored model, or a cluster, PCA, clean or transform report, to new rows."""
def scorecard(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., points: _Num = ..., odds: _Num = ...,
        pdo: _Num = ..., bins: _Num = ..., monotone: _Flag = ..., breaks: Any = ..., screen: _Flag = ...,
        **reading: Unpack[_Reading]) -> Result:
    """Build a table of points that anyone can add up to judge the odds of an event."""
def select(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., event: Any = ...,
        max_missing: _Num = ..., max_same: _Num = ..., min_iv: _Num = ..., max_iv: _Num = ...,
        max_vif: _Num = ..., task: _Str = ..., categorical: _Strs = ..., partition: _Str = ...,
        letters: Any = ..., validation: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        seed: _Num = ..., time: _Str = ..., weights: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Keep the inputs that are worth giving to a model, and say why each of the others goes."""
def series(data: Data, *, value: _Strs = ..., time: _Str = ..., frequency: _Str = ..., aggregate: _Str = ...,
        season: _Num = ..., start: Any = ..., end: Any = ..., gaps: _Str = ..., window: _Num = ...,
        lags: _Num = ..., seasonal: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """See a series' trend, seasons and autocorrelation before you forecast it."""
def stack(data: Data, *, sheets: _Strs = ..., repeats: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Put a workbook's sheets, several files or a folder one below the other, matching columns by name."""
def summarise(data: Data, *, by: _Strs = ..., across: _Str = ..., values: _Strs = ..., functions: _Strs = ...,
        period: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Group the rows, and add up, average or count within each group, as a pivot table does."""
def survival(data: Data, *, start: _Str = ..., end: _Str = ..., duration: _Str = ..., target: _Str = ...,
        event: Any = ..., as_of: Any = ..., by: _Str = ..., inputs: _Strs = ..., exclude: _Strs = ...,
        horizon: _Num = ..., validation: _Num = ..., seed: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Find how long people stay, what shortens that, and who is likely to leave next."""
def svm(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., kernel: _Str = ..., cost: _Num = ...,
        gamma: _Num = ..., degree: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number with the widest margin round a boundary."""
def text(data: Data, *, column: _Str = ..., target: _Str = ..., event: Any = ..., language: _Str = ...,
        weighting: _Str = ..., terms: _Num = ..., ignore: Any = ..., min_rows: _Num = ...,
        stop_words: _Flag = ..., stem: _Flag = ..., pairs: _Flag = ..., concepts: _Num = ...,
        topics: _Num = ..., sentiment: _Flag = ..., keep: _Flag = ..., task: _Str = ..., strength: _Num = ...,
        cutoff: _Num = ..., cost_fp: _Num = ..., cost_fn: _Num = ..., test: _Num = ..., partition: _Str = ...,
        letters: Any = ..., validation: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        seed: _Num = ..., time: _Str = ..., weights: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Find the common words in a column of comments, and turn them into columns or into a classifier."""
def transform(data: Data, *, method: _Str = ..., inputs: _Strs = ..., target: _Str = ..., bins: Any = ...,
        min_share: _Num = ..., parts: _Strs = ..., drop_first: _Flag = ..., monotone: _Flag = ...,
        lags: Any = ..., time: _Str = ..., by: _Str = ..., categorical: _Strs = ..., event: Any = ...,
        keep: _Flag = ..., partition: _Str = ..., letters: Any = ..., validation: _Num = ...,
        group: _Str = ..., find_groups: _Flag = ..., seed: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Rescale, bin or code columns, or make inputs from dates or from earlier periods."""
def tree(data: Data, *, target: _Str, inputs: _Strs = ..., exclude: _Strs = ..., task: _Str = ...,
        event: Any = ..., categorical: _Strs = ..., partition: _Str = ..., letters: Any = ...,
        validation: _Num = ..., test: _Num = ..., group: _Str = ..., find_groups: _Flag = ...,
        time: _Str = ..., weights: _Str = ..., tune: _Str = ..., choose_by: _Str = ..., cutoff: _Num = ...,
        cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ..., prune: _Str = ..., criterion: _Str = ...,
        min_leaf: _Num = ..., max_depth: _Num = ..., **reading: Unpack[_Reading]) -> Result:
    """Predict a class or a number by a short series of questions."""
def unpivot(data: Data, *, keep: _Strs = ..., **reading: Unpack[_Reading]) -> Result:
    """Turn columns across the top, such as months, into rows."""
def update(data: Data, *, model: Any, **reading: Unpack[_Reading]) -> Result:
    """Add new rows, with their outcomes, to a stored naive Bayes model."""
def uplift(data: Data, *, treatment: _Str, control: Any = ..., target: _Str, inputs: _Strs = ...,
        exclude: _Strs = ..., task: _Str = ..., event: Any = ..., categorical: _Strs = ...,
        partition: _Str = ..., letters: Any = ..., validation: _Num = ..., test: _Num = ...,
        group: _Str = ..., find_groups: _Flag = ..., time: _Str = ..., weights: _Str = ..., tune: _Str = ...,
        choose_by: _Str = ..., cutoff: _Num = ..., cost_fp: _Num = ..., cost_fn: _Num = ..., seed: _Num = ...,
        **reading: Unpack[_Reading]) -> Result:
    """From an experiment, find who responds because of the treatment, and not who would have anyway."""
def vif(data: Data, *, inputs: _Strs = ..., exclude: _Strs = ..., target: _Str = ..., threshold: _Num = ...,
        categorical: _Strs = ..., missing: _Str = ..., **reading: Unpack[_Reading]) -> Result:
    """Find the inputs that repeat each other, and the order in which to drop them."""
def woe(data: Data, *, target: _Str, event: Any = ..., inputs: _Strs = ..., exclude: _Strs = ...,
        bins: Any = ..., monotone: _Flag = ..., min_share: _Num = ..., categorical: _Strs = ...,
        partition: _Str = ..., letters: Any = ..., **reading: Unpack[_Reading]) -> Result:
    """Rank the inputs by how well they separate two classes, with weight of evidence and information
    value."""
