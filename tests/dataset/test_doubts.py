"""What is refused, passed over or remarked on, and the ordinary data that must not be."""

import numpy as np
import pandas as pd
import pytest
from table_tools import dataset, remarks, study

import roc_report
from roc_report.dataset.non_measurements import is_serial, stray_code
from roc_report.dataset.notices import reading_notices
from roc_report.dataset.rows import Outcome, used_rows
from roc_report.dataset.suitability import why_no_category, why_passed_over
from roc_report.errors import InputError

N = 120
RNG = np.random.default_rng(1)
Y = np.arange(N) // 60
MARKER = RNG.normal(5, 1, N).round(2)
AGE = RNG.integers(20, 80, N)
CRP = RNG.lognormal(1.5, 1.5, N).round(1)
SUBJECT = np.arange(N) // 3


def frame(**columns):
    return pd.DataFrame({"y": Y, **{name: np.resize(values, N) for name, values in columns.items()}})


def having(values, *codes):
    return np.r_[values[: -len(codes)], codes]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (having(MARKER, -99), -99),
        (having(MARKER - 5, -999), -999),
        (having(MARKER * 300, -99, -99), -99),
        (having(MARKER, 99.9, 99.9, 99.9), 99.9),
        (having(AGE, 999), 999),
        (having(AGE, -1, -1, -1), -1),
        (having(AGE, 998, 998, 998, 999), 998),
        (having(CRP, 999, 999, 999), 999),
        (having(CRP, 99999), 99999),
        (having(Y, 9, 9, 9), 9),
        (having(AGE % 5 + 1, 9, 9, 9), 9),
        (having(AGE % 5 + 1, -1, -1, -1), -1),
        (having(CRP, -1), -1),
        (having(CRP, -1, -1, -1), -1),
        (having(CRP * 1000, -9), -9),
        (having(CRP, 9999.9), 9999.9),
        (having(CRP / 3, 999), 999),
        (having(MARKER - 5, -9), -9),
        (having(AGE, 888), 888),
        (having(AGE, -88888), -88888),
        (having(AGE * 7, 999, 999, 999), 999),
    ],
)
def test_an_undeclared_code_is_refused(values, code):
    with pytest.raises(InputError, match=f'"x" has "{code}".*dataset.missing.*dataset.exact'):
        dataset(frame(x=values)).numbers("x")
    assert code in dataset(frame(x=values), exact="x").numbers("x")
    assert code not in dataset(frame(x=values), missing=[code, 999]).numbers("x")


@pytest.mark.parametrize(
    "values",
    [
        having(-MARKER * 15, -99),
        having(AGE, 99, 99, 99),
        having(AGE * 50, 999, 999, 999),
        having(CRP.round(), 999),
        AGE % 12 - 1,
        np.resize([10, 20, 50, 99], N),
        np.resize([1, 2, 3, 4, 8], N),
        AGE - 24,
        having(MARKER - 2.5, -1),
        having(AGE % 7, 9, 9, 9),
        having(AGE % 3, 9),
        AGE % 3 - 1,
        having(AGE % 9 - 4, -9),
    ],
)
def test_real_values_that_resemble_codes_are_left_alone(values):
    assert dataset(frame(x=values)).numbers("x").tolist() == values.tolist()


def test_a_wide_screen_of_counts_raises_no_doubt():
    rng = np.random.default_rng(2)
    counts = rng.poisson(rng.lognormal(rng.uniform(-2, 6, (3000, 1)), rng.uniform(0.2, 1.5, (3000, 1)), (3000, 60)))
    assert not any(stray_code(column) or is_serial(column) for column in counts + 0.0)


def test_a_code_is_judged_in_the_rows_that_are_kept():
    assert len(study(frame(x=having(AGE, -99)), keep={"x": {"min": 0}}).data.numbers("x")) == N
    with pytest.raises(InputError, match='"999"'):
        study(frame(x=having(AGE, 999)), keep={"x": {"min": 18}})
    assert study(frame(n=having(AGE % 3 + 1, 999)), count="n").cases.n > 999


def test_detection_limits():
    table = frame(x=["<0.5", "≤ 1", "3", "2.5", ">7", ">=8"], band=["<50", ">=50"])
    assert dataset(table, detection_limit="half").numbers("x")[:6].tolist() == [0.25, 0.5, 3, 2.5, 7, 8]
    data = dataset(table, detection_limit="limit")
    assert data.numbers("x")[:6].tolist() == [0.5, 1, 3, 2.5, 7, 8]
    assert "detection limit: 80" in " ".join(data.main.notes())
    assert data["band"].is_text and data.labels("band").names == ["<50", ">=50"]
    for cell, rule in (("<0.5", None), ("<LOD", "half"), ("BLQ", None), ("<-2", "half")):
        with pytest.raises(InputError, match="detection_limit"):
            dataset(frame(x=[cell, "1", "2"]), detection_limit=rule).numbers("x")


@pytest.mark.parametrize("labels", [["CC", "Cc", "cc"], ["A/a", "A/A", "a/a"], ["AaBb", "AABB", "aabb"]])
def test_genotypes_are_not_merged(labels):
    with pytest.raises(InputError, match=r"several spellings.*dataset.exact"):
        dataset(frame(g=labels)).labels("g")
    with pytest.raises(InputError, match="several spellings"):
        dataset(frame(g=labels[:1]), frame(g=labels[1:2])).labels("g")
    assert dataset(frame(g=labels[:2]), frame(g=labels[1:]), exact="g").labels("g").names[2] == labels[2]


def test_labels_that_a_config_lists_apart_stay_apart(tmp_path):
    frame(stage=["1.1", "1.10", "1.2", "1.20"]).to_csv(tmp_path / "d.csv", index=False)
    data = dataset(tmp_path / "d.csv")
    data.require("stage", "", ["1.1", "1.2", "1.10", "1.100"])
    found = data.labels("stage")
    assert [found.find(level) for level in ("1.1", "1.10", "1.2", "1.100")] == [0, 1, 2, None]
    assert found.codes[:4].tolist() == [0, 1, 2, 2]
    used = used_rows(dataset(tmp_path / "d.csv"), Outcome("stage", ["1.10"], ["1.1"]))
    assert (used.cases.positives, used.cases.negatives) == (30, 30)


def test_exact_keeps_the_label_na_but_not_among_numbers():
    data = dataset(frame(region=["NA", "EU", None], x=["NA", "1", "2"]), exact=["region", "x"])
    assert data.labels("region").names == ["EU", "NA"]
    assert data.labels("region").codes[:3].tolist() == [1, 0, -1]
    assert np.isnan(data.numbers("x")[0])


def test_merges_are_listed_unless_they_name_somebody():
    used = study(
        frame(smoker=["Yes", "YES", "yes", "no"], who=[f"{'Pp'[at % 2]}{at // 3}" for at in range(N)]), cluster="who"
    )
    assert used.data.labels("smoker").names == ["no", "YES"]
    assert '"YES" = "Yes" = "yes"' in remarks(used)["merged_labels"]
    used.data.labels("who")
    assert "40 not shown" in remarks(used)["merged_labels"] and "p1" not in str(list(reading_notices(used))).lower()


def test_an_ordered_categorical_keeps_its_order():
    order = ["low", "unused", "medium", "high"]
    table = frame().assign(x=pd.Categorical(np.resize(["high", "low", "medium"], N), order, ordered=True))
    data = dataset(table, frame(x=["Medium", "low"]))
    assert (data.order("x"), data.labels("x").names) == (order, ["low", "medium", "high"])
    assert data.numbers("x")[[0, 1, 2, N]].tolist() == [4, 1, 3, 3]


@pytest.mark.parametrize(
    "name",
    [
        *("patient_id", "PatientNo", "subject", "USUBJID", "ID", "record_id", "dog_id", "email"),
        *("pid", "Pat.-Nr.", "chart_no", "anon_patient", "Chick", "pt", "child"),
    ],
)
def test_a_subject_that_repeats_is_a_cluster(name):
    used = study(frame(row_id=np.arange(N), site_id=Y, **{name: SUBJECT}))
    assert (used.cluster, used.cases.cluster.tolist()) == (name, SUBJECT.tolist())
    assert name in remarks(used)["clustered"]
    assert study(frame(**{name: SUBJECT}), cluster="none").cases.cluster is None


@pytest.mark.parametrize(
    "columns",
    [
        {"hospital_id": np.arange(3)},
        {"site_id": SUBJECT},
        {"id": np.arange(3)},
        {"patient": ["yes", "no"]},
        {"pt": AGE},
        {"child": AGE % 12},
        {"donor": ["living", "deceased", "related", "other"]},
        {"SID": MARKER.round(1)},
        {"site": [f"S{at:03}" for at in SUBJECT]},
        {"diagnosis_id": SUBJECT},
        {"surname": SUBJECT},
        {"patient_id": np.arange(N), "name": SUBJECT},
        {"patient_id": having(np.arange(N), np.nan, np.nan)},
    ],
)
def test_other_repeats_are_no_clusters(columns):
    assert study(frame(**columns)).cluster is None


@pytest.mark.parametrize("name", [None, "d.csv", "d.parquet"])
def test_subjects_codes_are_known_under_any_heading(tmp_path, name):
    table = frame(who=[f"PT-{at:02}" for at in SUBJECT], x=MARKER)
    if name:
        getattr(table, f"to_{name[2:]}")(tmp_path / name, index=False)
    assert study(tmp_path / name if name else table, columns=["y", "x"]).cluster == "who"


def test_subjects_are_counted_where_the_clusters_are_hospitals():
    used = study(frame(patient=SUBJECT, site=SUBJECT // 10, note=["none"] * (N - 3) + ["mayor"] * 3), cluster="site")
    assert (used.cluster, used.cases.cluster.max(), used.people.column) == ("site", 3, "patient")
    assert why_passed_over(used, "note")


@pytest.mark.parametrize("named", [False, True])
def test_a_rare_level_is_kept_and_concealed_unless_its_column_is_named(named):
    data = dataset(frame(patient=SUBJECT, race=np.where(SUBJECT, np.where(Y, "White", "Asian"), "Samoan")), named=named)
    used = used_rows(data, Outcome("y", ["1"]))
    assert why_passed_over(used, "race") is None
    assert data.labels("race").names == ["Asian", "Samoan" if named else "(rare 1)", "White"]
    assert np.bincount(data.labels("race").codes).tolist() == [57, 3, 60]
    assert ("rare_labels" in remarks(used)) != named


def test_a_rare_level_changes_no_figure_and_reaches_no_report(tmp_path):
    table = frame(x=MARKER, race=np.r_[["Samoan"], np.resize(["White", "Asian"], N - 1)])
    table.to_csv(tmp_path / "d.csv", index=False)
    written = []
    for terms in ("all", "[x, race]"):
        config = tmp_path / "study.yaml"
        config.write_text(f"{{dataset: d.csv, outcome: y, positive_class: 1, models: [{{logistic: {terms}}}]}}")
        written.append(roc_report.analyze(config).results.models[0])
    swept, named = written
    assert swept.validated.auc == named.validated.auc
    assert "Samoan" in str([named.fit, named.learnt]) and "Samoan" not in str([swept.fit, swept.learnt])


def test_a_row_without_its_subject_stands_alone_and_each_file_may_count_from_one():
    used = study(frame(patient_id=having(SUBJECT, np.nan, np.nan, np.nan)))
    assert (len(used.row), used.cases.cluster.max() + 1) == (N, 42)
    assert study(frame(id=np.arange(N), x=AGE), frame(id=np.arange(N), x=MARKER)).cluster is None


PASSED_OVER = {
    "a row number": np.arange(N),
    "a shuffled row number": RNG.permutation(N),
    "a running number with gaps": 5000 + RNG.integers(1, 60, N).cumsum(),
    "a shuffled running number with gaps": np.random.default_rng(3).permutation(np.resize([9, 31, 20], N).cumsum()),
    "numbers behind a year": 20_230_000 + np.random.default_rng(3).choice(90_000, N, replace=False),
    "seven-digit record numbers": np.random.default_rng(3).integers(1e6, 1e7, 40)[SUBJECT],
    "a series for each class": np.arange(N) + 9000 * Y,
    "a running number for each subject": 700 + SUBJECT,
    "telephone numbers": RNG.integers(2e9, 9e9, 40)[SUBJECT],
    "addresses that families share": [f"p{at // 30}@example.org" for at in range(N)],
    "birthdays": [f"{1 + at // 30} March 1950" for at in range(N)],
    "birthdays as numbers": 19500101 + 10_000 * (SUBJECT % 9),
    "surnames": [f"name{chr(97 + at // 6)}" for at in range(N)],
    "one subject's remark": ["none"] * (N - 3) + ["lives at 3 Elm Road"] * 3,
    "tickets": [f"PC {at}" if at % 4 == 0 else str(at * 37) for at in range(N)],
    "nothing": [np.nan],
    "lists": pd.Series([[at] for at in range(N)]),
}
USED = {
    "a sorted age": np.sort(AGE),
    "a sorted weight": np.sort(RNG.choice(np.unique(RNG.normal(33000, 6000, 400).round()), N, replace=False)),
    "each subject's age": AGE[SUBJECT],
    "a visit's number": np.arange(3),
    "a score": AGE % 11,
    "incomes": RNG.lognormal(10, 1, N).round(),
    "hospitals": ["Oslo", "Bergen", "Tromsø"],
    "months": ["May", "June"],
    "bands": ["<50", "50-60", "60-70"],
}


@pytest.mark.parametrize("name", [*PASSED_OVER, *USED])
def test_what_all_passes_over(name):
    used = study(frame(patient=SUBJECT, x=(PASSED_OVER | USED)[name]))
    assert bool(why_passed_over(used, "x")) == (name in PASSED_OVER)


def test_a_subjects_number_under_any_name_is_no_predictor():
    assert why_passed_over(study(frame(x=SUBJECT + 1)), "x") == "as identifiers"
    assert why_passed_over(study(frame(x=SUBJECT // 4 + 1)), "x") is None


def test_a_named_category_counts_subjects_not_rows():
    table = frame(patient=SUBJECT, born=SUBJECT + 1950, visit=np.arange(30), site=SUBJECT // 3)
    assert "half the subjects" in why_no_category(study(table, cluster="none"), "born")
    assert why_no_category(study(table), "visit") is why_no_category(study(table, cluster="site"), "site") is None


def counted(*sites):
    cells = [(1, 0, 20), (2, 0, 5), (1, 1, 4), (2, 1, 21)]
    rows = [(site, x, y, n * times) for site, times in sites for x, y, n in cells]
    return pd.DataFrame(rows, columns=["site", "x", "y", "n"])


@pytest.mark.parametrize(
    "totals",
    [
        [("Total", 3)],
        [("All sites", 3)],
        [("_ALL_", 3)],
        [(None, 3)],
        [("Bergen total", 2)],
        [("A total", 1), ("B total", 2), ("Grand total", 3)],
    ],
)
def test_subtotals_are_not_cases(totals):
    table = counted(("A", 1), ("B", 2), *totals)
    with pytest.raises(InputError, match=r'row 9: column "site".*totals'):
        study(table, count="n", columns=["y", "x", "n"])
    assert study(table, count="n", keep={"site": ["A", "B"]}).cases.n == 150


@pytest.mark.parametrize("total", ["Total", None])
def test_subtotals_among_numbered_sites(total):
    with pytest.raises(InputError, match=r'row 9: column "site".*totals'):
        study(counted((1, 1), (2, 2), (total, 3)), count="n", columns=["y", "x", "n"])


def test_a_counted_score_is_no_serial_number():
    table = pd.DataFrame({"y": np.arange(N) % 2, "score": np.arange(N) // 2, "n": AGE})
    assert why_passed_over(study(table, count="n"), "score") is None


def test_fractions_are_measurements_under_a_short_name():
    used = study(frame(NO=MARKER, index=CRP, patient_no=MARKER))
    assert [bool(why_passed_over(used, name)) for name in ("NO", "index", "patient_no")] == [False, False, True]


def test_an_operation_can_be_total():
    assert study(counted(("Partial", 3), ("Total", 2)), count="n").cases.n == 250


def test_a_fractional_count_names_weight():
    with pytest.raises(InputError, match="`weight`"):
        study(frame(n=MARKER), count="n")


def test_an_external_file_inherits_settings_and_counts_its_own_rows():
    training, test = frame(x=MARKER, age=AGE, only=AGE), frame(x=having(MARKER + 1, -99), age=having(AGE, 5, 5, 30))
    settings = {"missing": {"x": [-99], "only": [0]}, "keep": {"age": {"min": 20, "max": 78}}, "columns": ["y", "x"]}
    used, too_old = study(training, test, **settings), (AGE > 78).sum()
    assert np.isnan(used.data.numbers("x")[-1])
    assert {each.reason: each.positive + each.negative for each in used.left_out} == {
        "age is outside keep in the training data": too_old,
        "age is outside keep in the external data": (AGE[:-3] > 78).sum() + 2,
    }
    assert len(study(training, test, external={"keep": {}}, **settings).row) == 2 * N - too_old


def test_an_external_file_may_lack_what_all_passes_over():
    used = study(frame(x=MARKER, name=np.arange(N), age=AGE), frame(x=MARKER + 1), named=False)
    assert [why_passed_over(used, name) for name in ("x", "name")] == [None, "as identifiers"]
    with pytest.raises(InputError, match=r'no column "age".*`exclude`'):
        why_passed_over(used, "age")


def test_an_inherited_separator_yields_to_the_files_own(tmp_path):
    frame(x=MARKER).to_csv(tmp_path / "d.csv", sep=":", index=False)
    for separator in ":;":
        frame(x=AGE).to_csv(tmp_path / "e.csv", sep=separator, index=False)
        assert dataset(tmp_path / "d.csv", tmp_path / "e.csv", separator=":").numbers("x")[N:].tolist() == AGE.tolist()


def test_the_training_data_are_no_test_set(tmp_path):
    table = frame(x=MARKER, age=AGE, site=["a", "b"])
    table.sample(frac=1, random_state=1).to_csv(tmp_path / "e.csv", sep=";", decimal=",", index=False)
    for copy in (table, tmp_path / "e.csv", table[40:80], pd.concat([table, table.assign(x=MARKER + 0.001)])):
        with pytest.raises(InputError, match="are the training data"):
            study(table, copy)
    assert len(study(table, table, keep={"site": "a"}, external={"keep": {"site": "b"}}).row) == N
    assert len(study(frame(x=AGE % 3), frame(x=AGE % 2)).row) == 2 * N


def test_rows_that_await_their_outcome():
    table = frame(x=np.arange(N)).assign(y=having(Y, np.nan, np.nan, np.nan))
    assert study(table, keep={"x": {"max": N - 2}}).awaiting.tolist() == [N - 3, N - 2]


def test_a_damaged_column_under_all_names_exclude():
    with pytest.raises(InputError, match=r'"rotary".*`exclude`'):
        why_passed_over(study(frame(x=having(AGE, "rotary"))), "x")


def test_two_values_are_no_identifier():
    used = study(frame(student=["yes", "no"], telephone=[0, 1, 1], sample=AGE))
    assert [bool(why_passed_over(used, name)) for name in ("student", "telephone", "sample")] == [False, False, True]
