import numpy as np
import pandas as pd
import pytest
from table_tools import dataset, study

from roc_report.errors import InputError

nan = np.nan
FRAME = pd.DataFrame(
    {
        "y": [0, 1, 0, 1],
        "a": [1, 4, nan, 100],
        "b": [2, 4, 1, 0],
        "crp (µg/l)": [1, 2, 3, 4],
        "Sepal.Length": [5, 6, 7, 8],
        "sex": ["f", "M", None, "F"],
        "said": ["m", "m", "m", "f"],
    }
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a + 2 * b - 1", [4, 11, nan, 99]),
        ("-b ** 2 / 4", [-1, -4, -0.25, 0]),
        ("sqrt(a) + log10(a) * 0 + abs(-b)", [3, 6, nan, 10]),
        ("log2(exp(log(`crp (µg/l)`)))", [0, 1, np.log2(3), 2]),
        ("logistic(-1000 * b)", [0, 0, 0, 0.5]),
        ("min(a, b, 3) + max(B, 1)", [3, 7, nan, 1]),
        ("1 < a <= 4", [0, 1, nan, 0]),
        ("a > 2 or not b", [0, 1, nan, 1]),
        ("b > 9 and a", [0, 0, nan, 0]),
        ("a ** 0", [1, 1, nan, 1]),
        ("a == b", [0, 1, nan, 0]),
        ("2 * (sex == 'f') + (\"m\" != sex)", [3, 0, nan, 3]),
        ("sex == said", [0, 1, nan, 1]),
        ("Sepal.Length\n  + 1", [6, 7, 8, 9]),
        ("10 * cut(b, 0, 2)", [20, 30, 20, 10]),
        ("3", [3, 3, 3, 3]),
        ("+".join(["b"] * 240), [480, 960, 240, 0]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_values(expression, expected):
    np.testing.assert_allclose(dataset(FRAME, derive={"z": expression}).numbers("z"), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("a + c", 'no column "c"'),
        ("a.real", 'no column "a.real"'),
        ("__import__('os').getcwd()", "not allowed"),
        ("(1).real", "not allowed"),
        ("1 + [a][0]", r'"\[a\]\[0\]" is not allowed'),
        ("1 + (a ^ 2)", r'"a \^ 2" is not allowed.*\*\*'),
        ("a # + b", '"#"'),
        ("sqr(a)", 'Did you mean "sqrt"'),
        ("log(a, 2)", "one value"),
        ("max(a)", "two values"),
        ("`crp (µg/l)` + * b", r'"\* b" cannot be read'),
        ("a + 'f'", "is text"),
        ("cut(a, 5, 2)", "rising"),
        ("cut(a, b)", "rising"),
        ("z + 1", "before it is derived"),
        ("1 + a / b", '"a / b" is undefined .* row 4, where "a" is 100 and "b" is 0'),
        ("9 ** 9 ** 9 ** 9", "too large"),
        ("9" * 400, "not allowed"),
        ("a + " * 5000 + "a", "limit of 10,000"),
        ("a+" * 4000 + "a", "limit of 250"),
        ("-" * 9000 + "a", "limit of 250"),
        ("(" * 4000 + "a" + ")" * 4000, "cannot be read"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_name_the_line_and_the_part(expression, words):
    with pytest.raises(InputError, match=f"^config/derive/z: .*{words}"):
        dataset(FRAME, derive={"z": expression}).numbers("z")


def test_cut_is_an_ordered_category_that_holds_its_upper_edges():
    data = dataset(FRAME, derive={"band": "cut(a, 1, 50)", "high": "band == '>50'"})
    assert data.order("band") == data.labels("band").names == ["≤1", ">1 to 50", ">50"]
    assert data.labels("band").codes.tolist() == [0, 1, -1, 2]
    assert data["band"].is_text and data["band"].is_coded
    np.testing.assert_array_equal(data.numbers("band"), [1, 2, nan, 3])
    np.testing.assert_array_equal(data.numbers("high"), [0, 0, nan, 1])


def test_a_derived_column_knows_its_inputs_and_is_not_in_the_header():
    data = dataset(FRAME, derive={"one": "A * 2", "two": "one + y", "unused": "absent"}, columns=["two"])
    assert data.inputs_of("two") == ["a", "y"]
    assert data.header == list(FRAME)


def test_a_long_chain():
    derive = {"d0": "b", **{f"d{at + 1}": f"d{at} + d{at} - d{at} + 1" for at in range(199)}}
    assert dataset(FRAME, derive=derive, columns=["d199"]).numbers("d199").tolist() == [201, 203, 200, 199]


def test_as_the_outcome_and_in_keep():
    derive = {"y": "b > 1", "ratio": "`crp (µg/l)` / b"}
    used = study(FRAME.drop(columns="y"), derive=derive, keep={"ratio": {"min": 0.5}})
    assert (used.row.tolist(), used.cases.positive.tolist()) == ([0, 1, 2], [True, True, False])


def test_a_label_that_the_study_lacks_is_a_slip_but_new_cases_may_lack_it():
    assert np.nansum(dataset(FRAME, derive={"z": "sex == 'x'"}).numbers("z")) == 0
    with pytest.raises(InputError, match=r'^config/derive/z: no label "x"'):
        study(FRAME, derive={"z": "sex == 'x'"})


def test_a_stored_column_is_not_replaced():
    with pytest.raises(InputError, match="Choose another name"):
        dataset(FRAME, derive={"a": "b"})
