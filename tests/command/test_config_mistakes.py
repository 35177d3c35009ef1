import json

import jsonschema
import pytest
import yaml

import roc_report
from roc_report import limits
from studies import ROOT

ALIASES = "\n".join(["k0: &k0 [x, x, x]", *(f"k{i}: &k{i} [*k{i - 1}, *k{i - 1}, *k{i - 1}]" for i in range(1, 17))])
# fmt: off
MISTAKES = {
    "column": ("  - predictor: bb", 'study.yaml:7: no column "bb" in d.csv'),
    "key": ("    cutofs: [1]", 'study.yaml:7: unknown key "cutofs". Did you mean "cutoffs"?'),
    "rule": ("    cutoffs: [yuden]", 'study.yaml:7: the cutoff "yuden" is no number or rule. Did you mean "youden"?'),
    "metric": ("    cutoffs: [{maximize: kapa}]", 'study.yaml:7: maximize cannot be "kapa". Did you mean "kappa"?'),
    "label": ("negative_class: noo", 'study.yaml:7: no label "noo" in column "y". Did you mean "no"?'),
    "repeated key": ("    predictor: b", 'study.yaml:7: the key "predictor" is already given on line 6'),
    "repeated name": ("  - {name: a, predictor: b}", 'study.yaml:7: the model name "a" is taken (study.yaml:6)'),
    "foreign setting": ("    penalty: firth", 'study.yaml:7: "penalty" does not apply to a predictor model'),
    "two kinds": ("    probability: b", "study.yaml:6: this model is both predictor and probability"),
    "outcome as a term": ("  - logistic: [a, Y]", 'study.yaml:7: "Y" is the outcome'),
    "no probability": ("  - probability: b", "which is no probability"),
    "no logarithm": ("  - logistic: [{log: b}]", "which has no logarithm"),
    "identifier": ("  - logistic: [{category: b}]", "If it is an identifier, leave it out"),
    "percent": ("confidence: 95", 'study.yaml:7: confidence cannot be "95"'),
    "check's model": ("checks: [{model: aa, metric: auc, at_least: 0.5}]", 'study.yaml:7: no model "aa"'),
    "empty check": ("checks: [{model: a, metric: auc}]", "this check requires nothing"),
    "backward check": ("checks: [{model: a, metric: error_rate, max_drop: 0.1}]", "Use max_rise"),
    "no interval": ("checks: [{model: a, metric: n, bound: low, at_least: 9}]", "n has no confidence interval"),
    "formula": ("  - logistic: [log(b)]", "For a formula, list its terms"),
    "not external": ("validation: {external: d.csv}", "the external data are the training data"),
    "invalid YAML": ("title: [a", "study.yaml:8: this is not valid YAML"),
    "size": ("#" * limits.CONFIG_BYTES, "past the limit of 1,000,000 bytes"),
    "nesting": ("title: " + "[" * 30 + "]" * 30, "study.yaml:7: this is nested past the limit"),
    "aliases": (ALIASES, "with its aliases expanded, the config is past the limit"),
    "models": ("  - predictor: b\n" * limits.MODELS, "models has 201 items, past the limit of 200"),
    "terms": (f"  - logistic: [{'a, ' * 501}]", "this fit is past the limit of 500 coefficients"),
    "folds": ("validation: {folds: 101}", "less than or equal to 100"),
}
# fmt: on


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_gets_its_place_and_no_report(name, command, extend, folder):
    lines, message = MISTAKES[name]
    extend(lines)
    done = command("study.yaml")
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (folder / "reports").exists()


def test_all_mistakes_come_at_once(command, extend):
    extend("    cutofs: [1]\n  - predictor: c\nseed: many\nnegative_class: maybe")
    places = sorted(int(line.split(":")[1]) for line in command("study.yaml", "--check").stderr.splitlines())
    assert places == [7, 8, 9, 10]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("yes,1\nyes,2", "Both classes are needed"),
        ("yes,1\nno,2\nno,3\nunsure,4", 'd.csv:5: column "y" holds "unsure"'),
        ("yes,1\nno,<0.01\nno,3", 'd.csv:3: column "a" has "<0.01"'),
    ],
)
def test_faults_in_the_data(command, folder, rows, message):
    (folder / "d.csv").write_text(f"y,a\n{rows}\n")
    done = command("study.yaml")
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_missing_files_get_a_suggestion(command, folder):
    assert 'Did you mean "study.yaml"?' in command("stdy.yaml").stderr
    (folder / "d.csv").rename("dd.csv")
    assert command("study.yaml").stderr.startswith("study.yaml:1: ")


def test_scalars_are_read_as_typed(folder, extend):
    extend("    name: 010\n    cutoffs: [1e-3]\ntitle: no")
    results = roc_report.analyze("study.yaml").results
    assert (results.title, results.study.positive_labels) == ("no", ["yes"])
    assert results.model("010").apparent.cutoffs[0].threshold == 0.001


def test_the_stored_schema_is_current_and_fits_the_shipped_configs(command):
    schema = json.loads(command("--schema").stdout)
    assert schema == json.loads((ROOT / "docs/config.schema.json").read_bytes())
    for file in (ROOT / "configs").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(file.read_bytes()), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**yaml.safe_load(file.read_bytes()), "cutofs": [1]}, schema)
