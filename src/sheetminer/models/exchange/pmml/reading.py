"""Turns a PMML document into a Model, or for k-means into a step, that scores as our own do."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
from pandas.errors import InvalidIndexError

from sheetminer.core.arrays import Array, Floats, Mask
from sheetminer.core.errors import SheetminerError
from sheetminer.core.kinds import BLANK, ColumnKind, label
from sheetminer.core.readings import Reading
from sheetminer.core.words import count, quoted
from sheetminer.models.base import Predictor
from sheetminer.models.exchange.pmml.days import DAY_OF_1970, SECONDS_A_DAY
from sheetminer.models.exchange.pmml.document import (
    MODELS,
    child,
    column_of,
    is_from_r,
    is_from_xlminer,
    items_of,
    misfit,
    number_of,
    parse,
    text_of,
    unsupported,
    valid_values,
    value_of,
)
from sheetminer.models.exchange.pmml.elements import DATE
from sheetminer.models.exchange.pmml.fields import (
    TEXT_TYPES,
    Fields,
    filled,
    inside,
    knots,
    like,
    treat_outliers,
    typed,
)
from sheetminer.models.exchange.pmml.outputs import finished
from sheetminer.models.exchange.pmml.r_exports import rejoin_levels, require_whole_model
from sheetminer.models.exchange.pmml.scoring import rows_are_shares, scores, target_of, training_shares
from sheetminer.models.model import Model
from sheetminer.models.target import Target
from sheetminer.preprocessing.encoding import CategoryInput, Encoded, Input, NumberInput, TrendInput
from sheetminer.preprocessing.preparation import Preparation
from sheetminer.preprocessing.spatial import NearestCentre, Scaler
from sheetminer.schema.labels import choose_event
from sheetminer.stats.scores.drift import Distribution

_LARGEST_COORDINATE = 1e50
_COMPARING = ("SimplePredicate", "NormDiscrete", "CategoricalPredictor", "PPCell")
_OTHER_LEVEL = "\0"
"""Stands for any level that the document does not mention. XML cannot hold it, so it matches none."""


@dataclass(frozen=True)
class Imported(Predictor):
    """It is never stored in a report: the user's file stays the model."""

    blanks = "were treated as the model's PMML says"
    unseen = "matched none of the model's levels"

    root: Element
    model: Element
    classes: list[str]

    def unusable(self, x: Encoded, blank: Mask) -> Mask:
        """The document has its own rule for every value, or `predict` refuses it."""
        return np.zeros(blank.shape, bool)

    def answers(self, x: Encoded) -> Floats:
        """The predictions, with NaN where the model has none."""
        with _faults():
            fields = _fields(self.root, len(x), self._values(x))
            found = scores(self.model, fields, self.classes)
            found = found if self.classes else finished(self.model, fields, found)
            answered = np.isfinite(found).all(axis=1, keepdims=True)
            if found.shape != (len(x), len(self.classes) or 1):
                raise misfit(f"it gives {count(found.shape[1], 'answer')} for each row")
            if self.classes and not rows_are_shares(found[np.ravel(answered)]):
                raise misfit("its classes' scores are not probabilities")
        return np.where(answered, found, np.nan)

    def predict(self, x: Encoded) -> Floats:
        found = self.answers(x)
        if (lost := np.isnan(found[:, 0])).any():
            values = self._values(x)
            blank = [name for name, column in values.items() if pd.isna(column[lost]).any()]
            raise SheetminerError(
                f"The model has no rule for a blank in {quoted(blank, joiner='or')}. Fill the blanks with "
                "`clean`, or leave those rows out."
                if blank
                else f"The model gives no answer for {count(lost.sum(), 'row')}, such as one with "
                f"{quoted(f'{name} = {label(column[lost][0])}' for name, column in values.items())}. Leave "
                "them out.",
                column=blank[0] if blank else None,
            )
        return found

    def _values(self, x: Encoded) -> dict[str, Array]:
        with _faults():
            return {one.column: self._field(one, own) for one, own in zip(x.inputs, x.values.T, strict=True)}

    def _field(self, one: Input, encoded: Floats) -> Array:
        """The input's values, after the document's treatment of invalid, outlying and missing ones."""
        declared, use = _declared(self.root)[one.column], _active(self.model)[one.column]
        if isinstance(one, CategoryInput):
            # R reads a blank cell of text as a level, and its file then lists that.
            blank = "" if is_from_r(self.root) and "" in valid_values(declared) else None
            values = np.array([*one.levels[:-1], blank, _OTHER_LEVEL], object)[encoded.astype(int)]
        elif isinstance(one, TrendInput):
            values = ((encoded - DAY_OF_1970) * SECONDS_A_DAY).round(3)
        else:
            values = typed(encoded, declared.get("dataType"))
        listed = defaultdict(list)
        for value in declared.iterfind("Value"):
            with suppress(ValueError):  # A word that stands for a missing number is in no column of numbers.
                listed[value.get("property", "valid")].append(like(values, value_of(value)))
        values = _blanked(values, pd.Index(values).isin(listed["missing"]))
        allowed = [inside(values, interval) for interval in declared.iterfind("Interval")]
        allowed += [pd.Index(values).isin(listed["valid"])] if listed["valid"] else []
        invalid = pd.Index(values).isin(listed["invalid"])
        if allowed:
            invalid |= ~np.any(allowed, axis=0) & ~pd.isna(values)
        treatment = use.get(
            "invalidValueTreatment", "asIs" if is_from_xlminer(self.root) else "returnInvalid"
        )
        if treatment == "returnInvalid" and invalid.any():
            known = f" It knows {quoted(valid_values(declared), most=12)}." if listed["valid"] else ""
            raise SheetminerError(
                f'"{one.column}" has values that the model\'s PMML rules out.{known} Mend them, or leave '
                "those rows out.",
                column=one.column,
            )
        values = _blanked(values, invalid) if treatment == "asMissing" else values
        values = filled(values, invalid, use.get("invalidValueReplacement"))
        limits = number_of(use, "lowValue", -np.inf), number_of(use, "highValue", np.inf)
        values = treat_outliers(values, use.get("outliers"), *limits)
        return filled(values, pd.isna(values), use.get("missingValueReplacement"))


def read_pmml(text: str | bytes, event: object = None, cutoff: float = 0.5) -> Model | Preparation:
    root = parse(text)
    found = [one for one in root if one.tag in MODELS]
    if len(found) != 1:
        raise unsupported(f"{len(found)} models in <PMML>")
    with _faults():
        return (
            _clusters(root, found[0])
            if found[0].tag == "ClusteringModel"
            else _model(root, found[0], event, cutoff)
        )


@contextmanager
def _faults() -> Iterator[None]:
    """Turns what a senseless document can raise into a sentence. A fault of ours could raise it too."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, InvalidIndexError) as error:
        raise SheetminerError(
            f"Sheetminer could not follow this PMML ({type(error).__name__}: {error}). If another program "
            "scores it, the fault is Sheetminer's. If not, its parts do not fit together.",
            option="model",
        ) from error


def _blanked(values: Array, where: Array) -> Array:
    values = values.copy()
    values[where] = None
    return values


def _declared(root: Element) -> dict[str, Element]:
    return {text_of(one, "name"): one for one in child(root, "DataDictionary")}


def _active(model: Element) -> dict[str, Element]:
    schema = child(model, "MiningSchema")
    return {text_of(one, "name"): one for one in schema if one.get("usageType", "active") == "active"}


def _fields(root: Element, rows: int, values: dict[str, Array]) -> Fields:
    fields = Fields(rows, is_from_xlminer(root), values, from_r=is_from_r(root))
    return fields.within(root.iterfind("TransformationDictionary/*"))


def _model(root: Element, model: Element, event: object, cutoff: float) -> Model:
    rejoin_levels(root, declared := _declared(root))
    levels, name = _levels(root), target_of(model)
    _require_known_levels(root, model, declared)
    require_whole_model(root, model, list(_active(model)), declared)
    inputs: list[Input] = []
    for column in _active(model):
        # PMML does not say how the training rows were spread, so no value counts as unusual.
        if declared[column].get("dataType") in TEXT_TYPES:
            known = [*sorted(levels[column] - {BLANK}), BLANK]
            inputs.append(CategoryInput(column, known, np.ones(len(known), int)))
        else:
            kind = TrendInput if declared[column].get("dataType") == DATE else NumberInput
            inputs.append(kind(column, 0, 0, np.inf, Distribution(np.empty(0), np.array([1, 0]))))
    classes, target = list[str](), Target(name, [], 0, np.empty(0))
    if model.get("functionName") == "classification":
        classes, target = _target(model, declared[name], event)
    title = f"An imported {MODELS[model.tag]}"
    predictor = Imported(root, model, classes)
    # No rows are enough to find most of what it would refuse.
    predictor.predict(Encoded(inputs, np.empty((0, len(inputs)))))
    labels = [one.column for one in inputs if isinstance(one, CategoryInput)] + [name] * bool(classes)
    readings = dict.fromkeys(labels, Reading(None))
    readings |= {one.column: Reading(ColumnKind.DATE) for one in inputs if isinstance(one, TrendInput)}
    return Model(
        title, target, [], inputs, predictor, [one.column for one in inputs], cutoff, 0, readings=readings
    )


def _require_known_levels(root: Element, model: Element, declared: dict[str, Element]) -> None:
    """A coefficient of a level that cannot occur, such as a contrast named ".L", would always count as 0."""
    # Other programs give a term to whatever replaces a blank, without listing it.
    for cell in (*model.iter("PPCell"), *(model.iter("CategoricalPredictor") if is_from_r(root) else ())):
        field = declared.get(cell.get("predictorName") or text_of(cell, "name"), Element("DataField"))
        listed = valid_values(field)
        if field.get("dataType") == "string" and listed and value_of(cell) not in listed:
            raise misfit(f'"{field.get("name")}" has no level "{value_of(cell)}", yet that has a coefficient')


def _target(model: Element, declared: Element, event: object) -> tuple[list[str], Target]:
    """The classes as the document spells them, in the order of the target's."""
    name = text_of(declared, "name")
    classes = valid_values(declared)
    if not classes:
        tags = ("TargetValue", "ScoreDistribution", "TargetValueCount")
        mentioned = {value_of(one) for tag in tags for one in model.iter(tag)}
        for setting in ("targetCategory", "targetReferenceCategory"):
            mentioned |= {value_of(one, setting) for one in model.iter() if setting in one.attrib}
        classes = sorted(mentioned)
    if len(classes) < 2 or len(set(classes)) < len(classes):
        raise unsupported(f'a repeated class, or fewer than two, for "{name}" in <DataField>')
    shares = training_shares(model, classes)
    values = [_as_cell(text) for text in classes]
    chosen = choose_event(values, np.where(np.isnan(shares), 0, shares), name, event)
    if len(classes) == 2 and chosen == 0:
        classes, values, shares, chosen = classes[::-1], values[::-1], shares[::-1], 1
    target = Target(name, values, chosen, shares)
    return classes, replace(target, guessed=event is None and target.has_no_plain_event)


def _as_cell(text: str) -> int | str:
    with suppress(ValueError):
        if float(text).is_integer() and text.removesuffix(".0") == label(float(text)):
            return int(float(text))
    return text


def _levels(root: Element) -> dict[str, set[str]]:
    """Every value that the document compares each field with."""
    found = defaultdict[str, set[str]](set)
    for one in root.iter():
        name = one.get("field") or one.get("fieldName") or one.get("predictorName") or one.get("name", "")
        if one.tag in _COMPARING and "value" in one.attrib:
            found[name].add(value_of(one))
        elif one.tag == "SimpleSetPredicate":
            found[name].update(items_of(child(one, "Array")))
        elif one.tag in ("DataField", "BayesInput", "Predictor"):
            parts = one.iter("Category") if one.tag == "Predictor" else one
            found[name].update(value_of(part) for part in parts if "value" in part.attrib)
            if one.get("dataType") == "boolean" and not found[name] and is_from_r(root):
                found[name].update(("FALSE", "TRUE"))
        for pair in one.iterfind("FieldColumnPair") if one.tag == "MapValues" else ():
            found[text_of(pair, "field")].update(
                column_of(child(one, "InlineTable"), text_of(pair, "column"))
            )
    # A derived field may pass a level on, or compare it with a constant.
    for derived in reversed(list(root.iter("DerivedField"))):
        constants = {(one.text or "").strip() for one in derived.iter("Constant")}
        for source in derived.iter("FieldRef"):
            found[text_of(source, "field")] |= found[derived.get("name", "")] | constants
    return found


def _clusters(root: Element, model: Element) -> Preparation:
    fields = _fields(root, 0, {}).within(model.iterfind("LocalTransformations/*"))
    child(model, "ComparisonMeasure/*")
    if any(use.get("outliers", "asIs") != "asIs" for use in _active(model).values()):
        raise unsupported("a treatment of outliers in <ClusteringModel>")
    listed = (value for name in _active(model) for value in _declared(root)[name].iterfind("Value"))
    if any(value.get("property", "valid") != "valid" for value in listed):
        raise unsupported("a code for a missing or invalid value in <ClusteringModel>")
    used = model.findall("ClusteringField")
    columns, centres, spreads = zip(*(_axis(fields, text_of(one, "field")) for one in used), strict=True)
    scale = np.sqrt([number_of(one, "fieldWeight", 1) for one in used])
    fills = [number_of(_active(model)[name], "missingValueReplacement", np.nan) for name in columns]
    clusters = model.findall("Cluster")
    points = np.array([items_of(child(one, "Array")) for one in clusters], float).reshape(
        len(clusters), len(used)
    )
    figures = np.abs(
        np.r_[points.ravel(), centres, spreads, 1 / np.array(spreads), scale, np.nan_to_num(fills)]
    )
    if not (len(clusters) and (figures < _LARGEST_COORDINATE).all()):
        raise misfit("it has no clusters, or a centre, scale or weight that is out of range")
    called = [one.get("name") or one.get("id") or str(at) for at, one in enumerate(clusters, 1)]
    sizes = np.array([number_of(one, "size", np.nan) for one in clusters])
    step = NearestCentre(
        Scaler(list(columns), np.array(fills), np.array(centres), np.array(spreads) / scale),
        points * scale,
        "cluster",
        [] if called == [str(at) for at in range(1, len(called) + 1)] else called,
        (sizes / sizes.sum()).tolist(),
    )
    return Preparation("imported k-means", "cluster", [step], {})


def _axis(fields: Fields, name: str) -> tuple[str, float, float]:
    """The column behind a clustering field, and the centre and spread that rescale it."""
    if (name := fields.name_for_model(name)) not in fields.definitions:
        return name, 0, 1
    norm = child(fields.definitions[name], "*")
    is_plain = norm.get("outliers", "asIs") == "asIs" and "mapMissingTo" not in norm.attrib
    if norm.tag != "NormContinuous" or len(norm) != 2 or not is_plain:
        raise unsupported(f"<{norm.tag}> other than a plain rescaling in <ClusteringModel>")
    original, normal = knots(norm)
    spread = float(np.diff(original)[0] / np.diff(normal)[0])
    return text_of(norm, "field"), original[0] - normal[0] * spread, spread
