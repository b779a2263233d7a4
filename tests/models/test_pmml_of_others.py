"""PMML in the shapes that R, KNIME, SPSS and XLMiner give it. The right scores are arithmetic."""

import numpy as np
import pytest
from scipy import stats

import sheetminer as sm
from tests.models.test_pmml import BAYES, CLUSTERS, LINEAR, LOGISTIC, NETWORK, ROWS, SCHEMA, document, scored

X = ROWS["x"].to_numpy()
SUMS = 0.1 + 0.02 * X**2 + np.array([0, -0.05 * 4])
CLASS_OUTPUTS = "".join(
    f'<NeuralOutput outputNeuron="{neuron}"><DerivedField><NormDiscrete field="y" value="{value}"/>'
    "</DerivedField></NeuralOutput>"
    for neuron, value in ((2, 1), (3, 0))
)


def general(settings, event=None, more="", factor=""):
    """0.1 + 0.02 x², less 0.05 x where the kind is b."""
    of_event = f'targetCategory="{event}"' if event else ""
    betas = {"p0": 0.1, "p1": 0.02, "p2": -0.05}
    cells = "".join(
        f'<PCell {of_event} parameterName="{name}" beta="{beta}"/>' for name, beta in betas.items()
    )
    function = "classification" if event or more else "regression"
    return (
        f'<GeneralRegressionModel functionName="{function}" {settings}>{SCHEMA}<ParameterList>'
        '<Parameter name="p0"/><Parameter name="p1"/><Parameter name="p2"/></ParameterList>'
        f'<FactorList><Predictor name="kind">{factor}</Predictor></FactorList>'
        '<CovariateList><Predictor name="x"/></CovariateList><PPMatrix>'
        '<PPCell value="2" predictorName="x" parameterName="p1"/>'
        '<PPCell value="1" predictorName="x" parameterName="p2"/>'
        '<PPCell value="b" predictorName="kind" parameterName="p2"/></PPMatrix>'
        f"<PCovMatrix/><ParamMatrix>{cells}{more}</ParamMatrix></GeneralRegressionModel>"
    )


def with_values(text, field, *values):
    listed = "".join(f'<Value value="{value}"/>' for value in values)
    plain = next(
        tag for kind in ("string", "double") if (tag := f'name="{field}" dataType="{kind}"/>') in text
    )
    return text.replace(plain, f'name="{field}" dataType="string">{listed}</DataField>')


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('modelType="generalLinear"', SUMS),
        ('modelType="generalizedLinear" linkFunction="log" offsetVariable="x"', np.exp(SUMS + X)),
        ('modelType="generalizedLinear" linkFunction="power" linkParameter="-1"', 1 / SUMS),
        ('modelType="generalizedLinear" linkFunction="logit" trialsValue="9"', 9 * stats.logistic.cdf(SUMS)),
    ],
    ids=["linear", "Poisson with exposure", "gamma", "binomial counts"],
)
def test_a_general_regression_of_a_number(tmp_path, settings, expected):
    assert scored(tmp_path, document(general(settings)))["predicted"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "chance"),
    [
        ('modelType="generalizedLinear" linkFunction="probit"', stats.norm.cdf(SUMS)),
        ('modelType="generalizedLinear" linkFunction="cloglog"', stats.gumbel_l.cdf(SUMS)),
        ('modelType="generalizedLinear" linkFunction="loglog"', stats.gumbel_r.cdf(SUMS)),
        ('modelType="multinomialLogistic"', stats.logistic.cdf(SUMS)),
    ],
    ids=["probit", "cloglog", "loglog", "logit"],
)
@pytest.mark.parametrize("modelled", ["0", "1"])
def test_a_general_regression_of_either_class(tmp_path, settings, chance, modelled):
    found = scored(tmp_path, with_values(document(general(settings, modelled)), "y", "0", "1"))
    assert found["probability"].tolist() == pytest.approx(chance if modelled == "1" else 1 - chance)


def test_several_classes_and_ordered_ones(tmp_path):
    other = '<PCell targetCategory="mid" parameterName="p0" beta="1"/>'
    text = document(general('modelType="multinomialLogistic" targetReferenceCategory="top"', "low", other))
    odds = np.c_[np.exp(SUMS), [np.e] * 2, [1, 1]]
    classes = ["P(low)", "P(mid)", "P(top)"]
    assert scored(tmp_path, text)[classes].to_numpy() == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
    cuts = other + '<PCell targetCategory="low" parameterName="p0" beta="-1"/>'
    text = document(general('modelType="ordinalMultinomial" cumulativeLink="logit"', more=cuts))
    low, mid = stats.logistic.cdf([SUMS - 1, SUMS + 1])
    found = scored(tmp_path, with_values(text, "y", "low", "mid", "top"))
    assert found[classes].to_numpy() == pytest.approx(np.c_[low, mid - low, 1 - mid])


def test_a_factor_with_contrasts(tmp_path):
    factor = '<Categories><Category value="b"/><Category value="a"/></Categories>'
    factor += "<Matrix><Array>1</Array><Array>-1</Array></Matrix>"
    found = scored(tmp_path, document(general('modelType="regression"', factor=factor)))
    assert found["predicted"].tolist() == pytest.approx(0.1 + 0.02 * X**2 - 0.05 * X * [-1, 1])


def test_a_general_regression_guesses_nothing(tmp_path):
    text = document(general('modelType="generalLinear"'))
    for changed, rows, words in (
        (text, ROWS.assign(kind=["a", None]), 'no rule for a blank in "kind"'),
        (with_values(text, "kind", "a", "c"), ROWS[:1], 'no level "b"'),
        (text.replace("generalLinear", "CoxRegression"), ROWS, "CoxRegression"),
        (text.replace("generalLinear", "generalizedLinear"), ROWS, "no linkFunction"),
    ):
        with pytest.raises(sm.SheetminerError, match=words):
            scored(tmp_path, changed, rows)


def by_r(model):
    return document(model).replace("<Header/>", '<Header><Application name="R PMML Generator"/></Header>')


def test_rs_offset_is_added_and_an_input_that_it_left_out_is_refused(tmp_path):
    text = by_r(general('modelType="generalizedLinear" linkFunction="log" algorithmName="glm"'))
    for old, tag in (("<DataField", "DataField dataType='double'"), ("<MiningField", "MiningField")):
        text = text.replace(old, f'<{tag} name="offset(t)"/>{old}', 1)
    text, rows = text.replace("<CovariateList>", '<CovariateList><Predictor name="offset(t)"/>'), ROWS.copy()
    rows["offset(t)"] = [2, 3]
    assert scored(tmp_path, text, rows)["predicted"].tolist() == pytest.approx(
        np.exp(SUMS + rows["offset(t)"])
    )
    with pytest.raises(sm.SheetminerError, match='R left "smoker" out'):
        scored(tmp_path, text.replace("offset(t)", "smoker"), rows.assign(smoker=1))
    with pytest.raises(sm.SheetminerError, match="more than one parameter that depends on no input"):
        scored(
            tmp_path, text.replace("<ParameterList>", '<ParameterList><Parameter name="smokerTRUE"/>'), rows
        )


def regression_by_r(terms):
    return by_r(
        f'<RegressionModel functionName="regression" algorithmName="least squares">{SCHEMA}'
        f'<RegressionTable intercept="1"><NumericPredictor name="x" coefficient="2"/>{terms}'
        "</RegressionTable></RegressionModel>"
    )


def test_a_factor_whose_contrasts_r_left_out_is_refused(tmp_path):
    levels = '<CategoricalPredictor name="kind" value="a" coefficient="0"/>'
    levels += '<CategoricalPredictor name="kind" value="b" coefficient="{}"/>'
    assert scored(tmp_path, regression_by_r(levels.format(3)))["predicted"].tolist() == [*(2 * X + [1, 4])]
    glm = by_r(general('modelType="generalLinear" algorithmName="glm"')).replace('value="b"', 'value="1"')
    for text in (regression_by_r(levels.format(0)), with_values(glm, "kind", 1, 2)):
        with pytest.raises(sm.SheetminerError, match='R left the contrasts of "kind" out'):
            scored(tmp_path, text)


def test_a_level_that_r_escaped_twice_keeps_its_coefficient_and_one_that_cannot_occur_is_refused(tmp_path):
    text = regression_by_r(
        '<CategoricalPredictor name="kind" value="R&amp;amp;D &amp;lt;5" coefficient="3"/>'
    )
    rows = ROWS.assign(kind=["a", "R&D <5"])
    found = scored(tmp_path, with_values(text, "kind", "a", "R&amp;D &lt;5"), rows)
    assert found["predicted"].tolist() == [*(2 * X + [1, 4])]
    with pytest.raises(sm.SheetminerError, match='no level "R&D <5"'):
        scored(tmp_path, with_values(text, "kind", "a", "b"))


def test_a_gbm_whose_link_r_left_out_is_refused(tmp_path):
    tree = f'<TreeModel functionName="regression" algorithmName="gbm">{SCHEMA}<Node score="2"><True/></Node>'
    model = f'<MiningModel functionName="regression">{SCHEMA}<Segmentation multipleModelMethod="sum">'
    model += f"<Segment><True/>{tree}</TreeModel></Segment></Segmentation></MiningModel>"
    assert scored(tmp_path, document(model))["predicted"].tolist() == [2, 2]
    with pytest.raises(sm.SheetminerError, match="R left the intercept and the link out"):
        scored(tmp_path, by_r(model))


def test_a_tree_votes_for_the_class_that_its_leaf_names_when_the_counts_tie(tmp_path):
    counts = "".join(f'<ScoreDistribution value="{value}" recordCount="2"/>' for value in "01")
    tree = f'<TreeModel functionName="classification">{SCHEMA}<Node score="{{}}"><True/>{counts}</Node>'
    votes = "".join(f"<Segment><True/>{tree.format(score)}</TreeModel></Segment>" for score in "1110")
    model = f'<MiningModel functionName="classification">{SCHEMA}'
    model += f'<Segmentation multipleModelMethod="majorityVote">{votes}</Segmentation></MiningModel>'
    assert scored(tmp_path, document(model))["probability"].tolist() == [0.75, 0.75]


def test_a_leaf_that_no_training_row_reached_has_the_shares_of_the_node_above_it(tmp_path):
    def node(no, yes, below=""):
        counts = "".join(
            f'<ScoreDistribution value="{at}" recordCount="{n}"/>' for at, n in enumerate((no, yes))
        )
        return f'<Node score="0" recordCount="{no + yes}"><True/>{counts}{below}</Node>'

    model = f'<TreeModel functionName="classification">{SCHEMA}{node(3, 1, node(0, 0))}</TreeModel>'
    assert scored(tmp_path, document(model))["probability"].tolist() == [0.25, 0.25]


def test_an_empty_leaf_is_the_fault_of_the_file_and_not_of_the_rows(tmp_path):
    model = f'<TreeModel functionName="regression">{SCHEMA}<Node><True/><Node id="5"/></Node></TreeModel>'
    with pytest.raises(sm.SheetminerError, match="leaves is empty"):
        scored(tmp_path, document(model))


def test_rs_tree_keeps_its_priors(tmp_path):
    model = (
        f'<TreeModel functionName="classification">{SCHEMA}<Node score="1"><True/>'
        '<ScoreDistribution value="0" recordCount="3" confidence="0.2"/>'
        '<ScoreDistribution value="1" recordCount="1" confidence="0.8"/></Node></TreeModel>'
    )
    assert scored(tmp_path, by_r(model))["probability"][0] == pytest.approx(0.8)
    assert scored(tmp_path, document(model))["probability"][0] == pytest.approx(0.25)


def test_rs_tree_splits_true_and_false_as_numbers(tmp_path):
    leaves = "".join(
        f'<Node score="{score}"><SimplePredicate field="kind" operator="{operator}" value="0.5"/></Node>'
        for score, operator in ((3, "lessThan"), (7, "greaterOrEqual"))
    )
    text = by_r(f'<TreeModel functionName="regression">{SCHEMA}<Node><True/>{leaves}</Node></TreeModel>')
    text = text.replace('name="kind" dataType="string"', 'name="kind" dataType="boolean"')
    assert scored(tmp_path, text, ROWS.assign(kind=[True, False]))["predicted"].tolist() == [7, 3]


def test_rpart_sends_a_level_that_neither_side_lists_with_the_majority(tmp_path):
    leaves = "".join(
        f'<Node id="{score}" score="{score}" recordCount="{score}">'
        f'<SimplePredicate field="kind" operator="equal" value="{kind}"/></Node>'
        for score, kind in ((3, "a"), (7, "c"))
    )
    settings = 'functionName="regression" algorithmName="rpart" noTrueChildStrategy="returnLastPrediction"'
    root = f'<Node score="5" defaultChild="3"><True/>{leaves}</Node>'
    assert scored(tmp_path, by_r(f"<TreeModel {settings}>{SCHEMA}{root}</TreeModel>"))[
        "predicted"
    ].tolist() == [3, 7]


def test_levels_that_r_cut_at_their_commas_are_joined_again_unless_that_is_ambiguous(tmp_path):
    leaves = (
        '<Node score="3"><SimpleSetPredicate field="kind" booleanOperator="isIn">'
        '<Array type="string">"2" "600 or more" "None"</Array></SimpleSetPredicate></Node>'
        '<Node score="7"><True/></Node>'
    )
    tree = by_r(f'<TreeModel functionName="regression">{SCHEMA}<Node><True/>{leaves}</Node></TreeModel>')
    levels = ["2,600 or more", "Under 2,600", "None"]
    rows = ROWS.assign(kind=levels[:2])
    assert scored(tmp_path, with_values(tree, "kind", *levels), rows)["predicted"].tolist() == [3, 7]
    with pytest.raises(sm.SheetminerError, match="commas"):
        scored(tmp_path, with_values(tree, "kind", *levels, "2", "600 or more"), rows)


def test_a_tree_from_r_may_split_on_the_levels_of_a_derived_field(tmp_path):
    derived = (
        '<LocalTransformations><DerivedField name="copy" dataType="string" optype="categorical">'
        '<FieldRef field="kind"/></DerivedField></LocalTransformations>'
    )
    leaves = (
        '<Node score="3"><SimpleSetPredicate field="copy" booleanOperator="isIn">'
        '<Array type="string">"a"</Array></SimpleSetPredicate></Node><Node score="7"><True/></Node>'
    )
    tree = f'<TreeModel functionName="regression">{SCHEMA}{derived}<Node><True/>{leaves}</Node></TreeModel>'
    assert scored(tmp_path, by_r(tree))["predicted"].tolist() == [3, 7]


def test_a_blank_is_the_level_that_r_read_it_as(tmp_path):
    leaves = (
        '<Node score="3"><SimpleSetPredicate field="kind" booleanOperator="isIn">'
        '<Array type="string">"" "a"</Array></SimpleSetPredicate></Node><Node score="7"><True/></Node>'
    )
    tree = by_r(f'<TreeModel functionName="regression">{SCHEMA}<Node><True/>{leaves}</Node></TreeModel>')
    found = scored(tmp_path, with_values(tree, "kind", "", "a", "b"), ROWS.assign(kind=[None, "b"]))
    assert found["predicted"].tolist() == [3, 7]


def test_r_takes_its_threshold_for_a_spread_of_zero(tmp_path):
    flat = '<TargetValueStat value="0"><GaussianDistribution mean="1" variance="0"/></TargetValueStat>'
    text = by_r(BAYES.replace("<TargetValueStats>", f"<TargetValueStats>{flat}"))
    odds = 3 * stats.norm.pdf(1, 1, 2**0.5) / (2 * stats.norm.pdf(1, 1, 0.01))
    found = scored(tmp_path, with_values(text, "y", "0", "1"), ROWS[:1])
    assert found["probability"][0] == pytest.approx(odds / (1 + odds))


def test_r_does_not_raise_a_small_density_to_the_threshold(tmp_path):
    wide = '<TargetValueStat value="0"><GaussianDistribution mean="0" variance="1e6"/></TargetValueStat>'
    model = BAYES.replace("<TargetValueStats>", f"<TargetValueStats>{wide}")
    for text, other in ((by_r(model), stats.norm.pdf(1, 0, 1_000)), (document(model), 0.01)):
        odds = 3 * stats.norm.pdf(1, 1, 2**0.5) / (2 * other)
        found = scored(tmp_path, with_values(text, "y", "0", "1"), ROWS[:1])
        assert found["probability"][0] == pytest.approx(odds / (1 + odds))


def test_rs_network_of_two_classes_is_not_rounded(tmp_path):
    hidden = NETWORK[: NETWORK.index('<NeuralLayer activationFunction="identity"')]
    model = hidden.replace("tanh", "logistic") + (
        '<NeuralLayer activationFunction="threshold" threshold="0.5"><Neuron id="2">'
        '<Con from="1" weight="1"/></Neuron><Neuron id="3" bias="1"><Con from="1" weight="-1"/></Neuron>'
        "</NeuralLayer>"
        f"<NeuralOutputs>{CLASS_OUTPUTS}</NeuralOutputs></NeuralNetwork>"
    )
    found = scored(tmp_path, with_values(by_r(model.replace("regression", "classification")), "y", "0", "1"))
    assert found["probability"].tolist() == pytest.approx(stats.logistic.cdf([-0.5, 1]))


def with_output(model, *fields):
    answer = '<OutputField name="answer" feature="predictedValue"/>'
    return model.replace("</MiningSchema>", f"</MiningSchema><Output>{answer}{''.join(fields)}</Output>", 1)


def plus(name, field, amount, settings=""):
    formula = f'<Apply function="+"><FieldRef field="{field}"/><Constant>{amount}</Constant></Apply>'
    return f'<OutputField name="{name}" feature="transformedValue" {settings}>{formula}</OutputField>'


@pytest.mark.parametrize(
    "model", [LINEAR, LOGISTIC, NETWORK, CLUSTERS], ids=["linear", "logit", "net", "k-means"]
)
def test_what_changes_no_score_is_passed_over(tmp_path, model):
    features = ("predictedDisplayValue", "clusterAffinity", "residual", "standardError", "entityId")
    outputs = [f'<OutputField name="{name}" feature="{name}"/>' for name in features]
    outputs += [plus("next", "x", 1), plus("band", "answer", 1, 'dataType="string"')]
    unused = '<DataField name="day" dataType="date"/></DataDictionary>'
    text = document(with_output(model, *outputs)).replace("</DataDictionary>", unused)
    for tag in ("DerivedField", "MiningSchema", "RegressionTable", "Neuron", "DataDictionary"):
        text = text.replace(f"</{tag}>", f"<Extension><Anything/></Extension></{tag}>")
    text = text.replace("<NormContinuous", "<Extension/><NormContinuous")
    assert scored(tmp_path, text).equals(scored(tmp_path, document(model)))


def test_a_formula_on_the_prediction_is_never_passed_over(tmp_path):
    gbm = document(with_output(LINEAR, plus("GaussianPrediction", "answer", 23)))
    assert scored(tmp_path, gbm)["predicted"].tolist() == [24.5, 25]
    with pytest.raises(sm.SheetminerError, match='"with tax", a formula that changes the prediction'):
        scored(tmp_path, gbm.replace("GaussianPrediction", "with tax"))


def test_a_chain_passes_on_its_formulas(tmp_path):
    steps = [
        with_output(LINEAR, plus(f"sum{at + 1}", f"sum{at}" if at else "answer", 1)) for at in range(400)
    ]
    steps.append(
        f'<RegressionModel functionName="regression">{SCHEMA}<RegressionTable intercept="0">'
        '<NumericPredictor name="sum400" coefficient="2"/></RegressionTable></RegressionModel>'
    )
    segments = "".join(f"<Segment><True/>{step}</Segment>" for step in steps)
    chain = f'<Segmentation multipleModelMethod="modelChain">{segments}</Segmentation>'
    text = document(f'<MiningModel functionName="regression">{SCHEMA}{chain}</MiningModel>')
    assert scored(tmp_path, text)["predicted"].tolist() == [803, 804]


def test_knime_rescales_a_networks_target_in_a_field_of_its_own(tmp_path):
    rescaling = NETWORK[NETWORK.index("<NormContinuous") : NETWORK.index("</DerivedField></NeuralOutput>")]
    derived = (
        f'<LocalTransformations><DerivedField name="y*">{rescaling}</DerivedField></LocalTransformations>'
    )
    model = NETWORK.replace(rescaling, '<FieldRef field="y*"/>').replace(
        "<NeuralInputs>", derived + "<NeuralInputs>"
    )
    assert scored(tmp_path, document(model))["predicted"].tolist() == pytest.approx(
        10 + 6 * np.tanh([-0.5, 1])
    )


@pytest.mark.parametrize(
    ("written", "hidden"), [("reciprocal", [0, 1]), ("tanh", np.tanh([-0.5, 1]))], ids=["ReLU", "tanh"]
)
def test_xlminers_hidden_layer(tmp_path, written, hidden):
    layer = f'<NeuralLayer activationFunction="{written}">'
    model = (
        '<NeuralNetwork functionName="classification" normalizationMethod="softmax" '
        'activationFunction="identity">'
        + NETWORK[NETWORK.index("<MiningSchema") : NETWORK.index("<NeuralLayer")]
        + f'{layer}<Neuron id="1" bias="-1"><Con from="0" weight="0.5"/></Neuron></NeuralLayer>'
        f'{layer}<Neuron id="2" bias="-3"><Con from="1" weight="2"/></Neuron><Neuron id="3"/></NeuralLayer>'
        f"<NeuralOutputs>{CLASS_OUTPUTS}</NeuralOutputs></NeuralNetwork>"
    )
    text = with_values(document(model), "y", "0", "1")
    found = scored(tmp_path, text.replace("<Header/>", '<Header><Application name="XLMiner"/></Header>'))
    assert found["probability"].tolist() == pytest.approx(stats.logistic.cdf(2 * np.array(hidden) - 3))


@pytest.mark.parametrize("named", [0, 1])
def test_a_lone_tree_predicts_the_class_that_its_tied_leaf_names(tmp_path, named):
    counts = "".join(f'<ScoreDistribution value="{value}" recordCount="2"/>' for value in "01")
    leaf = f'<Node score="{named}"><True/>{counts}</Node>'
    found = scored(tmp_path, document(f'<TreeModel functionName="classification">{SCHEMA}{leaf}</TreeModel>'))
    assert found["predicted"].astype(int).tolist() == [named] * 2
    assert found["probability"].tolist() == pytest.approx([0.5, 0.5])


def test_naive_bayes_uses_the_numbers_that_r_keeps_in_an_extension(tmp_path):
    normals = "".join(
        f'<TargetValueStat value="{at}"><GaussianDistribution mean="{at}" variance="1"/></TargetValueStat>'
        for at in "01"
    )
    counts = "<TargetValueCounts>" + "".join(f'<TargetValueCount value="{at}" count="5"/>' for at in "01")
    counts += "</TargetValueCounts>"
    made_up = '<MiningField name="DiscretePlaceHolder" missingValueReplacement="pseudoValue"/></MiningSchema>'
    schema = SCHEMA.replace("</MiningSchema>", made_up)
    model = (
        f'<NaiveBayesModel functionName="classification" threshold="1e-9">{schema}'
        f'<BayesInputs><Extension><BayesInput fieldName="x"><TargetValueStats>{normals}</TargetValueStats>'
        '</BayesInput></Extension><BayesInput fieldName="DiscretePlaceHolder">'
        f'<PairCounts value="pseudoValue">{counts}</PairCounts></BayesInput></BayesInputs>'
        f'<BayesOutput fieldName="y">{counts}</BayesOutput></NaiveBayesModel>'
    )
    found = scored(tmp_path, document(model))["probability"]
    assert found.tolist() == pytest.approx(1 / (1 + np.exp(0.5 - X)))


def test_any_other_part_of_a_model_in_an_extension_is_refused(tmp_path):
    table = (
        '<RegressionTable intercept="1"><Extension><NumericPredictor name="x" coefficient="2"/></Extension>'
    )
    model = f'<RegressionModel functionName="regression">{SCHEMA}{table}</RegressionTable></RegressionModel>'
    with pytest.raises(sm.SheetminerError, match="NumericPredictor> in an <Extension>"):
        scored(tmp_path, document(model))
