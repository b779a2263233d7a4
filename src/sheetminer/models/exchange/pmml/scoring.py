"""Scores each kind of PMML model: a column for each class, or one of numbers, with NaN for no answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from sheetminer.core.arrays import Floats, Ints
from sheetminer.models.exchange.pmml.document import (
    MODELS,
    PREDICATES,
    child,
    column_of,
    misfit,
    number_of,
    place_of,
    text_of,
    unsupported,
    unsupported_setting,
    value_of,
)
from sheetminer.models.exchange.pmml.fields import Fields, interpolated, knots, like
from sheetminer.models.exchange.pmml.general_regression import R_OFFSETS, general_regression
from sheetminer.models.exchange.pmml.links import curve, shares, softmax
from sheetminer.models.exchange.pmml.outputs import with_outputs

Classes = Sequence[str]
_DISTANCES_AT_ONCE = 250_000
_TIED, _BREAKS_A_TIE = 1e-12, 1e-11


def scores(model: Element, fields: Fields, classes: Classes) -> Floats:
    fields = fields.within(model.iterfind("LocalTransformations/DerivedField"))
    if text_of(model, "functionName") == "clustering":
        raise unsupported_setting(model, "functionName")
    if model.get("functionName") == "classification":
        return _SCORERS[model.tag](model, fields, classes)
    found = _SCORERS[model.tag](model, fields, ())
    for target in model.iterfind("Targets/Target"):
        found = np.clip(found, number_of(target, "min", -np.inf), number_of(target, "max", np.inf))
        found = found * number_of(target, "rescaleFactor", 1) + number_of(target, "rescaleConstant", 0)
    return found


def priors_of(model: Element, classes: Classes) -> Floats | None:
    given = model.iterfind("Targets/Target/TargetValue[@priorProbability]")
    return _by_class(found, "priorProbability", classes) if (found := list(given)) else None


def training_shares(model: Element, classes: Classes) -> Floats:
    """Each class's share of the training rows, or NaN where the document does not say."""
    if (priors := priors_of(model, classes)) is not None:
        return priors
    for path, name in (("Node/ScoreDistribution", "recordCount"), ("BayesOutput/*/*", "count")):
        if counts := model.findall(path):
            return shares(_by_class(counts, name, classes))
    return np.full(len(classes), np.nan)


def _by_class(elements: Sequence[Element], name: str, classes: Classes) -> Floats:
    found = np.zeros(len(classes))
    for one in elements:
        found[place_of(value_of(one), classes)] = number_of(one, name)
    return found


def rows_are_shares(found: Floats) -> bool:
    """Whether each row has no negative number, and adds up to 1. A row of NaN passes."""
    return not ((found < 0).any() or (np.abs(found.sum(axis=1) - 1) > 1e-9).any())


def _predicate(element: Element) -> Element:
    return next((one for one in element if one.tag in PREDICATES), Element("True"))


def _require_plain_priors(model: Element, fields: Fields, classes: Classes, counts: Floats) -> None:
    """The standard gives priors no part in these scores. XLMiner does, in a way that it does not publish."""
    priors = priors_of(model, classes)
    if fields.xlminer and priors is not None and not np.allclose(priors, shares(counts), atol=1e-4):
        raise unsupported(f"a priorProbability other than the training rows' in <{model.tag}>")


def _tree(model: Element, fields: Fields, classes: Classes) -> Floats:
    found, root = np.full((fields.rows, len(classes) or 1), np.nan), child(model, "Node")
    if counts := root.findall("ScoreDistribution"):
        _require_plain_priors(model, fields, classes, _by_class(counts, "recordCount", classes))
    rows: Ints = np.arange(fields.rows)
    waiting = [(root, root, rows[fields.test(_predicate(root), rows) == 1])]
    while waiting:
        parent, node, rows = waiting.pop()
        onward, stopped = _branches(model, node, fields, rows)
        waiting += [(node, branch, taken) for branch, taken in onward if len(taken)]
        if len(stopped):
            # KNIME gives a leaf that no training row reached the class of the node above it.
            is_empty = number_of(node, "recordCount", 1) == 0 and node.get("score") == parent.get("score")
            found[stopped] = _answer(parent if is_empty else node, classes, fields)
    return found


def _branches(
    model: Element, node: Element, fields: Fields, rows: Ints
) -> tuple[list[tuple[Element, Ints]], Ints]:
    """The rows that go to each branch, and those that take this node's own answer."""
    branches, strategy = node.findall("Node"), model.get("missingValueStrategy", "none")
    if fields.from_r and model.get("algorithmName") == "rpart" and len(branches) == 2:
        return _rpart_branches(branches, fields, rows)
    onward, unknown = [], rows[:0]
    for branch in branches:
        holds = fields.test(_predicate(branch), rows)
        holds = np.nan_to_num(holds) if strategy == "none" else holds
        onward.append((branch, rows[holds == 1]))
        unknown, rows = np.r_[unknown, rows[np.isnan(holds)]], rows[holds == 0]
    if strategy == "defaultChild":
        onward += [(one, unknown) for one in branches if one.get("id") == node.get("defaultChild", "")]
    stopped = rows if not branches or model.get("noTrueChildStrategy") == "returnLastPrediction" else rows[:0]
    return onward, np.r_[stopped, unknown] if strategy == "lastPrediction" else stopped


def _rpart_branches(
    branches: list[Element], fields: Fields, rows: Ints
) -> tuple[list[tuple[Element, Ints]], Ints]:
    """R takes a level that neither side lists for a blank, and so tries the next surrogate."""
    tests = [list(one) if one.tag == "CompoundPredicate" else [one] for one in map(_predicate, branches)]
    taken = [rows[:0], rows[:0]]
    for pair in zip(*tests, strict=True):
        for side, test in enumerate(pair):
            holds = fields.test(test, rows) == 1
            taken[side], rows = np.r_[taken[side], rows[holds]], rows[~holds]
    # The rest go with the majority, which is not always the file's defaultChild.
    left, right = (number_of(branch, "recordCount", 0) for branch in branches)
    if left != right:
        side = int(right > left)
        taken[side], rows = np.r_[taken[side], rows], rows[:0]
    return list(zip(branches, taken, strict=True)), rows


def _answer(node: Element, classes: Classes, fields: Fields) -> Floats | float:
    if not len(node) and node.get("score") is None:
        raise misfit("one of its leaves is empty")
    if not classes:
        return number_of(node, "score", np.nan)
    if not (counts := node.findall("ScoreDistribution")) or (fields.votes and node.get("score")):
        return (
            np.eye(len(classes))[place_of(value_of(node, "score"), classes)] if node.get("score") else np.nan
        )
    # R's counts leave out a tree's priors, which its confidences hold.
    keys = ("probability", "confidence") if fields.from_r else ("probability",)
    stated = next((key for key in keys if key in counts[0].attrib), "recordCount")
    found = shares(_by_class(counts, stated, classes))
    if node.get("score") and (found == found.max()).sum() > 1 and not fields.xlminer:
        found[place_of(value_of(node, "score"), classes)] += _BREAKS_A_TIE  # The leaf says who wins it.
    return shares(found)


def _regression(model: Element, fields: Fields, classes: Classes) -> Floats:
    tables, method = model.findall("RegressionTable"), model.get("normalizationMethod", "none")
    sums = np.column_stack([_linear_sum(table, fields) for table in tables])
    if not classes:
        return curve(model, "normalizationMethod", sums)
    if method in ("softmax", "simplemax"):
        found = softmax(sums) if method == "softmax" else shares(sums)
    elif len(tables) == 2 or len(tables) == len(classes) - 1 == 1:
        first = np.clip(curve(model, "normalizationMethod", sums[:, 0]), 0, 1)
        event = place_of(value_of(tables[0], "targetCategory"), classes)
        return np.column_stack([first if at == event else 1 - first for at in range(2)])
    else:
        raise unsupported(f'normalizationMethod="{method}" for {len(tables)} classes in <RegressionModel>')
    order = [value_of(table, "targetCategory") for table in tables]
    return found[:, [place_of(name, order) for name in classes]]


def _linear_sum(table: Element, fields: Fields) -> Floats:
    total = np.full(fields.rows, number_of(table, "intercept"))
    for term in table:
        if term.tag == "PredictorTerm":
            values = np.prod([fields.for_model(text_of(one, "field")) for one in term], axis=0, dtype=float)
        elif term.tag == "NumericPredictor":
            values = fields.for_model(text_of(term, "name")).astype(float) ** number_of(term, "exponent", 1)
        else:
            levels = fields[text_of(term, "name")]
            values = levels == like(levels, value_of(term))
        is_offset = fields.from_r and term.get("name", "").startswith(R_OFFSETS)
        total += (1 if is_offset else number_of(term, "coefficient")) * values
    return total


def _naive_bayes(model: Element, fields: Fields, classes: Classes) -> Floats:
    totals = _by_class(list(child(model, "BayesOutput/TargetValueCounts")), "count", classes)
    priors = priors_of(model, classes) if fields.xlminer else None
    logs = np.tile(np.log(totals if priors is None else priors), (fields.rows, 1))
    # XLMiner gives no threshold, and scores by the plain counts even if its report smoothed them.
    least = number_of(model, "threshold", 0)
    for one in child(model, "BayesInputs"):
        binned = one.find("DerivedField")
        values = fields[text_of(one, "fieldName")] if binned is None else fields.derived(binned)
        if pairs := one.findall("PairCounts"):
            counts = np.array(
                [_by_class(pair.findall("*/TargetValueCount"), "count", classes) for pair in pairs]
            )
            at = pd.Index([like(values, value_of(pair)) for pair in pairs]).get_indexer(values)
            chances = np.where(counts > 0, counts / counts.sum(axis=0), least)
            logs[at >= 0] += np.log(chances)[at[at >= 0]]
        for stat in one.iterfind("TargetValueStats/TargetValueStat"):
            normal = child(stat, "GaussianDistribution")
            mean, variance = number_of(normal, "mean"), number_of(normal, "variance")
            variance = variance or (least**2 if fields.from_r else 0)  # R takes its threshold for such an SD.
            density = -((values - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2
            # The standard raises every density to the threshold. R does so only where it has become 0.
            too_low = np.exp(density) == 0 if fields.from_r else density < np.log(least)
            density = np.where(too_low, np.log(least), density)
            logs[:, place_of(value_of(stat), classes)] += np.where(np.isnan(values), 0, density)
    return softmax(logs)


def _neighbours(model: Element, fields: Fields, classes: Classes) -> Floats:
    instances, inputs = child(model, "TrainingInstances"), child(model, "KNNInputs")
    table = child(model, ".//InlineTable" if fields.xlminer else "TrainingInstances/InlineTable")
    stored = {
        text_of(one, "field"): column_of(table, one.get("column") or text_of(one, "field"))
        for one in child(instances, "InstanceFields")
    }
    used = [fields.name_for_model(text_of(one, "field")) for one in inputs]
    if untransformed := [name for name in used if name not in stored]:
        raise unsupported(f'<TrainingInstances> without the derived field "{untransformed[0]}"')
    if classes:
        outcomes = np.eye(len(classes))[[place_of(text, classes) for text in stored[target_of(model)]]]
        _require_plain_priors(model, fields, classes, outcomes.sum(axis=0))
    else:
        outcomes = np.array(stored[target_of(model)], float)[:, None]
    scale = np.sqrt([number_of(one, "fieldWeight", 1) for one in inputs])
    known = np.array([stored[name] for name in used], float).T * scale
    points = np.column_stack([fields[name].astype(float) for name in used]) * scale
    if (k := min(int(number_of(model, "numberOfNeighbors")), len(known))) < 1:
        raise unsupported("no neighbours in <NearestNeighborModel>")
    return _vote(points, known, outcomes, k, with_ties=model.get("includeTies") in ("1", "true"))


def _vote(points: Floats, known: Floats, outcomes: Floats, k: int, with_ties: bool) -> Floats:
    from scipy.spatial.distance import cdist

    found, step = np.empty((len(points), outcomes.shape[1])), 1 + _DISTANCES_AT_ONCE // len(known)
    for start in range(0, len(points), step):
        distances = cdist(points[start : start + step], known, "sqeuclidean")
        furthest = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
        nearer = distances < furthest * (1 - _TIED)
        tied = ~nearer & (distances <= furthest * (1 + _TIED))
        if not with_ties:
            tied &= tied.cumsum(axis=1) <= k - nearer.sum(axis=1, keepdims=True)
        voters = nearer | tied
        found[start : start + step] = voters @ outcomes / voters.sum(axis=1, keepdims=True)
    return found


def _network(model: Element, fields: Fields, classes: Classes) -> Floats:
    neurons = {
        text_of(one, "id"): fields.derived(child(one, "DerivedField")).astype(float)
        for one in child(model, "NeuralInputs")
    }
    layers = model.findall("NeuralLayer")
    for layer in layers:
        settings = Element(layer.tag, _layer_settings(model, layer, layer is layers[-1], fields))
        text_of(settings, "activationFunction")
        sums = np.tile([number_of(one, "bias", 0.0) for one in layer], (fields.rows, 1)).astype(float)
        for at, neuron in enumerate(layer):
            sums[:, at] += sum(number_of(link, "weight") * neurons[text_of(link, "from")] for link in neuron)
        values = curve(settings, "activationFunction", sums)
        if (method := settings.get("normalizationMethod", "none")) != "none":
            values = {"softmax": softmax, "simplemax": shares}[method](values)
        neurons |= {text_of(one, "id"): column for one, column in zip(layer, values.T, strict=True)}
    outputs = [
        (child(one, "DerivedField/*"), neurons[text_of(one, "outputNeuron")])
        for one in child(model, "NeuralOutputs")
    ]
    if classes:
        by_class = {value_of(meaning): values for meaning, values in outputs}
        found = np.column_stack([by_class[name] for name in classes])
        if not rows_are_shares(found):
            raise unsupported("a <NeuralNetwork> whose outputs are not probabilities")
        return found
    [(meaning, values)] = outputs
    return _in_own_units(values, meaning, fields)[:, None]


def _layer_settings(model: Element, layer: Element, is_last: bool, fields: Fields) -> dict[str, str]:
    if fields.from_r and is_last and layer.get("activationFunction") == "threshold":
        return {"activationFunction": "identity"}  # It only rounds the two classes' probabilities.
    if not fields.xlminer:
        return model.attrib | layer.attrib
    # XLMiner describes its output layer as the whole network, and calls a rectifier "reciprocal".
    if is_last:
        return model.attrib
    return {name: "rectifier" if value == "reciprocal" else value for name, value in layer.items()}


def _in_own_units(values: Floats, meaning: Element, fields: Fields) -> Floats:
    """A network's output, with every rescaling of its target undone."""
    if meaning.tag == "NormContinuous":
        values = interpolated(values, *knots(meaning)[::-1])
    elif meaning.tag != "FieldRef":
        raise unsupported(f"<{meaning.tag}> in <NeuralOutput>")
    name = text_of(meaning, "field")
    if (name := fields.name_for_model(name) if meaning.tag == "FieldRef" else name) not in fields.definitions:
        return values
    return _in_own_units(values, child(fields.definitions[name], "*"), fields)


def _scorecard(model: Element, fields: Fields, classes: Classes) -> Floats:
    if classes:
        raise unsupported_setting(model, "functionName")
    total, rows = np.full(fields.rows, number_of(model, "initialScore", 0.0)), np.arange(fields.rows)
    for characteristic in child(model, "Characteristics"):
        holds = [fields.test(_predicate(one), rows) == 1 for one in characteristic]
        total += np.select(holds, [number_of(one, "partialScore") for one in characteristic], np.nan)
    return total[:, None]


def _ensemble(model: Element, fields: Fields, classes: Classes) -> Floats:
    segments = child(model, "Segmentation")
    method, weights = text_of(segments, "multipleModelMethod"), 0.0
    total: Floats = np.zeros(1)
    if method not in (
        "modelChain",
        "sum",
        "average",
        "weightedAverage",
        "majorityVote",
        "weightedMajorityVote",
    ):
        raise unsupported_setting(segments, "multipleModelMethod")
    for segment in segments:
        [member] = [one for one in segment if one.tag in MODELS]
        _refuse_own_treatments(member)
        found = scores(member, replace(fields, votes=method.endswith("Vote")), classes)
        if method == "modelChain":
            total, fields = found, with_outputs(member, fields, found, classes)
            continue
        if method.endswith("Vote"):
            found = np.eye(len(classes))[found.argmax(axis=1)] + 0 * found
        weight = number_of(segment, "weight", 1) if method.startswith("weighted") else 1
        total, weights = total + weight * found, weights + weight
    return total if method in ("modelChain", "sum") else total / weights


def _refuse_own_treatments(member: Element) -> None:
    """Inputs are treated once, as the outermost model says, so a member cannot change them."""
    for use in member.iterfind("MiningSchema/MiningField"):
        for name in ("missingValueReplacement", "invalidValueReplacement", "outliers"):
            if use.get(name, "asIs") != "asIs":
                raise unsupported(f"{name} in a <Segment>")


def target_of(model: Element) -> str:
    schema = child(model, "MiningSchema")
    found = [text_of(one, "name") for one in schema if one.get("usageType") in ("predicted", "target")]
    if len(found) != 1:
        raise unsupported(f"{len(found)} targets in <MiningSchema>")
    return found[0]


_SCORERS: dict[str, Callable[[Element, Fields, Classes], Floats]] = {
    "TreeModel": _tree,
    "RegressionModel": _regression,
    "GeneralRegressionModel": general_regression,
    "NaiveBayesModel": _naive_bayes,
    "NearestNeighborModel": _neighbours,
    "NeuralNetwork": _network,
    "Scorecard": _scorecard,
    "MiningModel": _ensemble,
}
