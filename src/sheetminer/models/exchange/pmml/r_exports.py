"""Mends or refuses the files in which R's pmml package writes another model than the one that was fitted."""

from collections.abc import Mapping, Sequence
from itertools import product
from xml.etree.ElementTree import Element

from sheetminer.core.errors import SheetminerError
from sheetminer.core.words import quoted
from sheetminer.models.exchange.pmml.document import (
    child,
    is_from_r,
    items_of,
    number_of,
    text_of,
    valid_values,
    value_of,
)
from sheetminer.models.exchange.pmml.general_regression import offsets_of


def require_whole_model(
    root: Element, model: Element, inputs: Sequence[str], declared: Mapping[str, Element]
) -> None:
    if not is_from_r(root):
        return
    if _is_gbm_without_its_link(model):
        raise _unfaithful("the intercept and the link", "use the gaussian or bernoulli distribution")
    if model.get("algorithmName") not in ("glm", "least squares", "multinom"):
        return
    if unused := _unused(root, model, inputs):
        raise _unfaithful(quoted(unused), "make each such input a column of factors or numbers")
    if coded := _with_contrasts(model, declared):
        raise _unfaithful(f"the contrasts of {quoted(coded)}", "use the default contrasts and base level")


def rejoin_levels(root: Element, declared: Mapping[str, Element]) -> None:
    """In a tree's sets of levels, R writes "2,600 or more" as "2" and "600 or more". This joins them."""
    for predicate in root.iter("SimpleSetPredicate") if is_from_r(root) else ():
        name = text_of(predicate, "field")
        levels = valid_values(declared[name]) if name in declared else []  # A derived field lists none.
        if not any("," in level for level in levels):
            continue
        array = child(predicate, "Array")
        ways = _ways_to_join(items_of(array), levels)
        if len(ways) != 1:
            raise _unfaithful(f'the commas in the levels of "{name}"', "take the commas out of those levels")
        array.text = " ".join('"' + level.replace('"', '\\"') + '"' for level in ways[0])


def _ways_to_join(items: list[str], levels: list[str]) -> list[list[str]]:
    """Up to two lists of the levels that the items spell, whole or cut at their commas."""
    ways: list[list[list[str]]] = [[[]], *([] for _ in items)]
    for at, level in product(range(len(items)), levels):
        pieces = [level] if items[at] == level else [piece.strip() for piece in level.split(",")]
        if items[at : at + len(pieces)] == pieces:
            ways[at + len(pieces)] += [[*way, level] for way in ways[at][:2] if level not in way]
    return ways[-1][:2]


def _unfaithful(lost: str, remedy: str) -> SheetminerError:
    return SheetminerError(
        f"R left {lost} out of this PMML, so it would not give R's scores. In R, {remedy}, and export the "
        "model again.",
        option="model",
    )


def _is_gbm_without_its_link(model: Element) -> bool:
    return (
        model.get("functionName") == "regression"
        and model.find("Segmentation/Segment/TreeModel[@algorithmName='gbm']") is not None
        and model.find("Output/OutputField[@feature='transformedValue']") is None
    )


def _unused(root: Element, model: Element, inputs: Sequence[str]) -> list[str]:
    """A TRUE or FALSE input gets no term."""
    terms = (one for one in root.iter() if one.tag not in ("DataField", "MiningField", "Predictor"))
    used = {one.get(key) for one in terms for key in ("name", "field", "predictorName")}
    used.update(offsets_of(model))
    return [name for name in inputs if name not in used]


def _with_contrasts(model: Element, declared: Mapping[str, Element]) -> list[str]:
    """An lm gives all their levels 0, and a glm takes the contrasts' numbers for all levels but the last."""
    terms = list(model.iter("CategoricalPredictor"))
    counted = {text_of(one, "name") for one in terms if number_of(one, "coefficient")}
    found = {text_of(one, "name") for one in terms} - counted
    for name in (text_of(one, "name") for one in model.iterfind("FactorList/Predictor")):
        coded = {value_of(cell) for cell in model.iter("PPCell") if cell.get("predictorName") == name}
        levels = valid_values(declared[name]) if name in declared else []
        if coded and coded == {str(at) for at in range(1, len(levels))} and levels[0] in coded:
            found.add(name)
    return sorted(found)
