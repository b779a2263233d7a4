"""Parses PMML, and refuses by name whatever in it could change a score and is not supported."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, ParseError
from xml.sax.saxutils import unescape

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from sheetminer.core.errors import SheetminerError

MODELS = {
    "TreeModel": "tree",
    "RegressionModel": "regression",
    "GeneralRegressionModel": "regression",
    "NaiveBayesModel": "naive Bayes model",
    "NearestNeighborModel": "nearest-neighbours model",
    "NeuralNetwork": "neural network",
    "Scorecard": "scorecard",
    "MiningModel": "ensemble",
    "ClusteringModel": "k-means",
}
PREDICATES = ("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate")
_TEST = " ".join(PREDICATES)
_VALUE = "Constant FieldRef NormContinuous NormDiscrete Discretize MapValues Apply"
_COMMON = "MiningSchema Output Targets LocalTransformations"
_DESCRIPTIVE = (
    *("Extension", "MiningBuildTask", "ModelStats", "ModelExplanation", "ModelVerification", "Partition"),
    *("Taxonomy", "PCovMatrix", "Covariances", "KohonenMap", "Decisions", "DefineFunction"),
)
"""These change no score. A defined function is refused where it is called."""
_UNUSED = ("supplementary", "frequencyWeight", "analysisWeight")
_CHILDREN = {
    "PMML": f"DataDictionary TransformationDictionary {' '.join(MODELS)}",
    "DataDictionary": "DataField",
    "DataField": "Value Interval",
    "TransformationDictionary": "DerivedField",
    "LocalTransformations": "DerivedField",
    "DerivedField": _VALUE,
    "Apply": _VALUE,
    "NormContinuous": "LinearNorm",
    "Discretize": "DiscretizeBin",
    "DiscretizeBin": "Interval",
    "MapValues": "FieldColumnPair InlineTable",
    "MiningSchema": "MiningField",
    "Output": "OutputField",
    "OutputField": _VALUE,
    "Targets": "Target",
    "Target": "TargetValue",
    "SimpleSetPredicate": "Array",
    "CompoundPredicate": _TEST,
    "TreeModel": f"{_COMMON} Node",
    "Node": f"{_TEST} ScoreDistribution Node",
    "RegressionModel": f"{_COMMON} RegressionTable",
    "RegressionTable": "NumericPredictor CategoricalPredictor PredictorTerm",
    "PredictorTerm": "FieldRef",
    "GeneralRegressionModel": f"{_COMMON} ParameterList FactorList CovariateList PPMatrix ParamMatrix",
    "ParameterList": "Parameter",
    "FactorList": "Predictor",
    "CovariateList": "Predictor",
    "Predictor": "Categories Matrix",
    "Categories": "Category",
    "Matrix": "Array",
    "PPMatrix": "PPCell",
    "ParamMatrix": "PCell",
    "NaiveBayesModel": f"{_COMMON} BayesInputs BayesOutput",
    "BayesInputs": "BayesInput",
    "BayesInput": "DerivedField PairCounts TargetValueStats",
    "PairCounts": "TargetValueCounts",
    "BayesOutput": "TargetValueCounts",
    "TargetValueCounts": "TargetValueCount",
    "TargetValueStats": "TargetValueStat",
    "TargetValueStat": "GaussianDistribution",
    "NearestNeighborModel": f"{_COMMON} TrainingInstances InlineTable ComparisonMeasure KNNInputs",
    "TrainingInstances": "InstanceFields InlineTable",
    "InstanceFields": "InstanceField",
    "KNNInputs": "KNNInput",
    "ComparisonMeasure": "euclidean squaredEuclidean",
    "NeuralNetwork": f"{_COMMON} NeuralInputs NeuralLayer NeuralOutputs",
    "NeuralInputs": "NeuralInput",
    "NeuralInput": "DerivedField",
    "NeuralLayer": "Neuron",
    "Neuron": "Con",
    "NeuralOutputs": "NeuralOutput",
    "NeuralOutput": "DerivedField",
    "Scorecard": f"{_COMMON} Characteristics",
    "Characteristics": "Characteristic",
    "Characteristic": "Attribute",
    "Attribute": _TEST,
    "MiningModel": f"{_COMMON} Segmentation",
    "Segmentation": "Segment",
    "Segment": "True TreeModel RegressionModel GeneralRegressionModel NeuralNetwork Scorecard MiningModel",
    "ClusteringModel": f"{_COMMON} ComparisonMeasure ClusteringField Cluster",
    "Cluster": "Array",
}
_CHOICES = {
    "isScorable": "true 1",
    "functionName": "classification regression clustering",
    "dataType": "string integer float double boolean dateTimeSecondsSince[1970]",
    "mathContext": "double",
    "x-mathContext": "double",
    "usageType": "active predicted target supplementary frequencyWeight analysisWeight",
    "outliers": "asIs asMissingValues asExtremeValues",
    "invalidValueTreatment": "returnInvalid asIs asMissing asValue",
    "modelType": "regression generalLinear generalizedLinear multinomialLogistic ordinalMultinomial",
    "castInteger": "",
    "compareFunction": "absDiff",
    "modelClass": "centerBased",
    "isCenterField": "true 1",
    "kind": "distance any",
    "instanceIdVariable": "",
    "categoricalScoringMethod": "majorityVote",
    "continuousScoringMethod": "average",
    "missingValueStrategy": "none defaultChild lastPrediction nullPrediction",
    "missingPredictionTreatment": "returnMissing continue",
    "booleanOperator": "and or surrogate isIn isNotIn",
}
_MOST_LEVELS, _PLACEHOLDER = 200, "DiscretePlaceHolder"
_ITEM = re.compile(r'"((?:[^"\\]|\\.)*)"|(\S+)')


def parse(text: str | bytes) -> Element:
    """The document without its namespaces. It may hold no DTD, so it expands and fetches nothing."""
    try:
        root: Element = fromstring(text, forbid_dtd=True)
    except DefusedXmlException:
        raise unsupported("a DOCTYPE") from None
    except (ParseError, ValueError, LookupError) as error:
        raise SheetminerError(f"The PMML is damaged or cut short: {error}.", option="model") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "PMML":
        raise SheetminerError(f"That XML is not PMML: it begins with <{root.tag}>.", option="model")
    # For want of a category, R's naive Bayes makes up an input that has one level.
    for parent in root.iterfind("NaiveBayesModel//*[@missingValueReplacement='pseudoValue']/.."):
        parent[:] = [one for one in parent if one.get("name") != _PLACEHOLDER]
    for parent in root.iterfind(f"NaiveBayesModel//*[@fieldName='{_PLACEHOLDER}']/.."):
        parent[:] = [one for one in parent if one.get("fieldName") != _PLACEHOLDER]
    used = {one.get("name") for one in root.iter("MiningField") if one.get("usageType") not in _UNUSED}
    for dictionary in root.iterfind("DataDictionary"):
        dictionary[:] = [one for one in dictionary if one.get("name") in used]
    _check(root, 0)
    for term in root.iter("CategoricalPredictor") if is_from_r(root) else ():
        term.set("value", unescape(text_of(term, "value")))  # R escapes a level such as "<25" twice.
    return root


def _check(element: Element, depth: int) -> None:
    if depth > _MOST_LEVELS:
        raise unsupported(f"more than {_MOST_LEVELS} levels of <{element.tag}>")
    for name, value in element.items():
        if name in _CHOICES and value not in _CHOICES[name].split():
            raise unsupported_setting(element, name)
    listing = ("Value", "Interval") if element.tag in ("DerivedField", "OutputField") else ()
    # A program may put part of its model in an extension, where its version of PMML has no place for it.
    parts = [
        one for one in element.iterfind("Extension/*") if one.tag in _CHILDREN.get(element.tag, "").split()
    ]
    if parts and element.tag != "BayesInputs":
        raise unsupported(f"<{parts[0].tag}> in an <Extension> of <{element.tag}>")
    element[:] = [child for child in (*parts, *element) if child.tag not in (*_DESCRIPTIVE, *listing)]
    if element.tag == "InlineTable":
        return
    for child in element:
        if child.tag != "Header":
            if child.tag not in _CHILDREN.get(element.tag, "").split():
                raise unsupported(f"<{child.tag}> in <{element.tag}>")
            _check(child, depth + 1)


def unsupported(what: str) -> SheetminerError:
    return SheetminerError(
        f"The PMML has {what}, which Sheetminer does not support. Fit the model again here.", option="model"
    )


def misfit(what: str) -> SheetminerError:
    return SheetminerError(f"The parts of the PMML do not fit together: {what}.", option="model")


def unsupported_setting(element: Element, name: str) -> SheetminerError:
    return unsupported(f'{name}="{element.get(name)}" in <{element.tag}>')


def child(element: Element, path: str) -> Element:
    if (found := element.find(path)) is None:
        raise SheetminerError(f"The PMML is incomplete: <{element.tag}> has no <{path}>.", option="model")
    return found


def text_of(element: Element, name: str) -> str:
    if (found := element.get(name)) is None:
        raise SheetminerError(f"The PMML is incomplete: <{element.tag}> has no {name}.", option="model")
    return found


def number_of(element: Element, name: str, default: float | None = None) -> float:
    return (
        default if default is not None and name not in element.attrib else as_number(text_of(element, name))
    )


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise misfit(f'"{text}" is not a number') from None


def place_of(level: str, levels: Sequence[str]) -> int:
    if level not in levels:
        raise misfit(f'"{level}" is not among the listed values')
    return levels.index(level)


def value_of(element: Element, name: str = "value") -> str:
    """A level, without the spaces round it, which the reader drops from cells too."""
    return text_of(element, name).strip()


def valid_values(field: Element) -> list[str]:
    return [value_of(one) for one in field.iterfind("Value") if one.get("property", "valid") == "valid"]


def items_of(array: Element) -> list[str]:
    return [(bare or quoted.replace('\\"', '"')).strip() for quoted, bare in _ITEM.findall(array.text or "")]


def column_of(table: Element, name: str) -> list[str]:
    """A column of an <InlineTable>."""
    return [(child(row, name.rpartition(":")[2]).text or "").strip() for row in table]


def is_from_r(root: Element) -> bool:
    """Whether R's pmml package wrote it, under any of the names that it has had."""
    return any(
        re.match("R.PMML|Rattle|SoftwareAG", one.get("name", ""))
        for one in root.iterfind("Header/Application")
    )


def is_from_xlminer(root: Element) -> bool:
    return any("XLMiner" in one.get("name", "") for one in root.iterfind("Header/Application"))
