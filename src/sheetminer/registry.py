"""Every part that is found by name. Each is imported on first use, so listing them costs nothing."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any


class Section(Mapping[str, Any]):
    """Names in alphabetical order, each standing for the `module:attribute` in `paths`."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self.paths = {name: f"sheetminer.{paths[name]}" for name in sorted(paths)}

    def __getitem__(self, name: str) -> Any:
        return resolve_name(self.paths[name])

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def name_of(self, kind: type) -> str:
        """The name under which a class is listed."""
        wanted = f"{kind.__module__}:{kind.__name__}"
        return {path: name for name, path in self.paths.items()}[wanted]


_LEARNERS = "boost discriminant forest knn linear logistic naive_bayes neural perceptron scorecard svm tree"
LEARNERS = Section(
    {name: f"models.learners.{name}:{name.title().replace('_', '')}" for name in _LEARNERS.split()}
)
DESCRIPTIONS = Section({name: f"analyses.predict.{name}:describe" for name in LEARNERS})

_MENUS = {
    "explore": "auto chart cluster correlate describe vif woe",
    "shape": "calculate filter_rows join stack summarise unpivot",
    "prepare": "clean draw_sample partition pca select transform",
    "predict": f"{_LEARNERS} compare ensemble update",
    "evaluate": "confusion lift monitor score",
    "effects": "compare_groups survival uplift",
    "decide": "campaign explain",
    "associate": "recommend rules",
    "timeseries": "forecast series",
    "business": "clv customers rake rfm sales",
}
_ANALYSES = {
    name: f"analyses.{menu}.{name}:{name}" for menu, names in _MENUS.items() for name in names.split()
}
_ANALYSES["text"] = "analyses.text:text"
ANALYSES = Section(_ANALYSES)

_TOOLS = {
    "Result": "core.result",
    "export": "engine.exporting",
    "read": "io.read",
    "rerun": "engine.replay",
    "sample": "data.samples",
    "save": "report.save",
    "stream": "engine.streaming",
}
PUBLIC = Section(_ANALYSES | {name: f"{module}:{name}" for name, module in _TOOLS.items()})

_FUNCTIONS = {
    "exploring": "describe correl outlier pca",
    "groups": "compare_groups",
    "impurity": "entropy gini impurity info_gain",
    "knn": "knn_distance knn_neighbors knn_predict",
    "models": "nb_posterior predict reasons",
    "partition": "partition",
    "rake": "rake",
    "regression": "regress logit",
    "rules": "rules",
    "scores": "lift auc confusion",
    "screening": "vif woe woe_value iv",
    "series": "acf forecast",
    "why": "why",
}
FUNCTIONS = Section(
    {
        f"SM_{name.upper()}": f"excel.functions.{module}:sm_{name}"
        for module, names in _FUNCTIONS.items()
        for name in names.split()
    }
)

_SMALL_SAMPLES = (
    "bank",
    "baskets",
    "campaign",
    "costs",
    "grades",
    "houses",
    "loans",
    "members",
    "recent_loans",
    "shoppers",
    "subscribers",
    "trial",
    "visitors",
)
SAMPLES = Section(
    {name: f"data.samples.tables:{name}" for name in _SMALL_SAMPLES}
    | {name: f"data.samples.retail:{name}" for name in ("orders", "retail")}
)

# These tags are in users' reports. A class may move or be renamed, but its tag never changes.
_TAGS = {
    "days since": "preprocessing.dates:DaysSince",
    "leaving chance": "models.learners.hazard:LeavingChance",
    "uplift": "models.learners.uplift:Uplift",
    "calculated column": "preprocessing.calculated:Calculated",
    "customer summary": "preprocessing.customer_summary:CustomerSummary",
    "blend": "models.learners.blend:Average",
    "vote": "models.ensembles:Vote",
    "boost": "models.learners.boost:BoostedTrees",
    "forest": "models.learners.forest:RandomForest",
    "knn": "models.learners.knn:NeighbourVote",
    "naive bayes counts": "models.learners.naive_bayes:Counts",
    "naive bayes moments": "models.learners.naive_bayes:Moments",
    "naive bayes": "models.learners.naive_bayes:BayesTables",
    "neural": "models.learners.neural:Network",
    "scorecard": "models.learners.scorecard:PointsTable",
    "svm": "models.learners.svm:KernelMachine",
    "tree": "models.learners.tree:DecisionTree",
    "calibration": "models.calibration:Calibration",
    "error bands": "models.intervals:ErrorBands",
    "prediction spread": "models.linear_scores:Interval",
    "linear scores": "models.linear_scores:LinearScores",
    "model": "models.model:Model",
    "column reading": "core.readings:Reading",
    "target": "models.target:Target",
    "from totals": "models.learners.text:TotalsPredictor",
    "bin step": "preprocessing.coding:Cut",
    "pool step": "preprocessing.coding:Pool",
    "dummies step": "preprocessing.coding:Dummies",
    "woe step": "preprocessing.coding:WoeCode",
    "selected step": "preprocessing.coding:Selected",
    "date part step": "preprocessing.dates:DatePart",
    "days between step": "preprocessing.dates:DaysBetween",
    "number input": "preprocessing.encoding:NumberInput",
    "trend input": "preprocessing.encoding:TrendInput",
    "category input": "preprocessing.encoding:CategoryInput",
    "fill step": "preprocessing.cleaning:Fill",
    "cap step": "preprocessing.cleaning:Cap",
    "valid range step": "preprocessing.cleaning:BlankInvalid",
    "outlier step": "preprocessing.cleaning:FlagOutlier",
    "made-up values": "preprocessing.cleaning:Imputed",
    "rescale step": "preprocessing.scaling:Rescale",
    "log step": "preprocessing.scaling:Logarithm",
    "space": "preprocessing.spatial:Scaler",
    "components step": "preprocessing.spatial:Components",
    "cluster step": "preprocessing.spatial:NearestCentre",
    "vocabulary": "preprocessing.vocabulary:Vocabulary",
    "sentiment step": "preprocessing.sentiment:Sentiment",
    "term concepts": "preprocessing.vocabulary:TermConcepts",
    "term columns": "preprocessing.vocabulary:TermColumns",
    "term totals": "preprocessing.vocabulary:TermTotals",
    "distribution": "stats.scores.drift:Distribution",
    "tree nodes": "stats.trees.nodes:Nodes",
    "splitter": "stats.terms:Tokeniser",
    "woe_bins": "stats.binning.woe:WoeBins",
}
STORED = Section(_TAGS)
