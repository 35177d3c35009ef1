import random

import numpy as np
import pytest
from table_tools import labels, numbers, read_text

from roc_report.dataset.headings import names_an_identifier
from roc_report.errors import InputError


def column(folder, cells, separator=";", beside="1", **settings):
    rows = [["y", "x", "z"], *(["a", f'"{cell}"', f'"{beside}"'] for cell in cells)]
    return read_text(folder, "".join(separator.join(row) + "\n" for row in rows), **settings)


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1e-3", "+2", ".5", "5.", " 7 ", "−3", "\uff14"], {}, [0.001, 2, 0.5, 5, 7, -3, 4]),
        (["1,5", "1.234", "1.234,5", "2,5E2"], {}, [1.5, 1234, 1234.5, 250]),
        (["1.5", "1,234", "12,34,567.5"], {}, [1.5, 1234, 1234567.5]),
        (["1 234,5", "1\u202f234", "1'234"], {}, [1234.5, 1234, 1234]),
        (["1,234", "0,234"], {}, [1.234, 0.234]),
        (["1,234", "1,234,567"], {}, [1234, 1234567]),
        (["1,234", "5"], {"beside": "0,5"}, [1.234, 5]),
        (["1.234", "5"], {"beside": "0,5"}, [1234, 5]),
        (["1,234", "5"], {"beside": "0.5", "separator": ","}, [1234, 5]),
        (["1.234", "5"], {"separator": ","}, [1.234, 5]),
        (["1.234", "5"], {"decimal": ","}, [1234, 5]),
        (["1,234", "5"], {"decimal": "."}, [1234, 5]),
        (["1.234", "5"], {"beside": "70.5", "separator": "\t"}, [1.234, 5]),
        (["1.076", "984"], {"separator": ","}, [1.076, 984]),
        (["0.25", "5"], {"beside": "0,5"}, [0.25, 5]),
        (["TRUE", "false", "NA"], {}, [1, 0, None]),
        (["1", "", "NA", "nan", "NaN", ".", ".A", "#N/A", "NULL", "<NA>", "n/a"], {}, [1] + [None] * 10),
        (["-99", "-99.0", "ND", "nd", "inf", "2"], {"missing": [-99, "ND", "inf"]}, [None] * 5 + [2]),
        (["-99,0", "2,5"], {"missing": {"X": [-99]}}, [None, 2.5]),
        (["-99", "2"], {"missing": {"z": [-99]}}, [-99, 2]),
    ],
)
def test_numbers(tmp_path, cells, settings, expected):
    table = column(tmp_path, cells, **settings)
    assert numbers(table) == expected
    assert not table["x"].is_text


@pytest.mark.parametrize(
    ("cells", "settings", "words"),
    [
        (["1", "<0.01", "2"], {}, "a limit"),
        (["1", "None", "2"], {}, "not a number"),
        (["1", "-", "2"], {}, "dataset.missing"),
        (["1", "0x1A"], {}, "not a number"),
        (["1", "10²"], {}, "not a number"),
        (["3.5", "TRUE"], {}, "not a number"),
        (["1", "-Inf"], {}, "infinite"),
        (["1", "1e999"], {}, "infinite"),
        (["1", "1e+200"], {}, "larger than"),
        (["1", "12%"], {}, "unit"),
        (["5", "1,234"], {}, "two ways"),
        (["5", "1.234"], {}, "two ways"),
        (["5", "1,234"], {"separator": ","}, "two ways"),
        (["1.234", "1,234"], {"separator": ","}, "two ways"),
        (["5", "1.234"], {"separator": ",", "beside": "1,2"}, "two ways"),
        (["1,5", "1.234", "2.345"], {"separator": ","}, "two ways"),
        (["6,361", "6.331"], {"beside": "70,5"}, "two ways"),
        (["12.5", "1,234"], {}, "two ways"),
        (["5", "1.076"], {"beside": "14.03"}, "two ways"),
        (["5", "1.076"], {"beside": "8.45", "separator": "\t"}, "two ways"),
        (["984", "1.076"], {"beside": "250.01"}, "two ways"),
        (["1.5", "2,5", "3.5"], {}, "decimal mark"),
        (["1,5", "2.5"], {"decimal": ","}, "decimal mark"),
    ],
)
def test_a_bad_cell_is_an_error_and_makes_no_category(tmp_path, cells, settings, words):
    table = column(tmp_path, cells, **settings)
    assert not table["x"].is_text
    with pytest.raises(InputError, match=words) as error:
        numbers(table)
    assert str(error.value).startswith(f'd.csv:3: column "x" has "{cells[1]}"')


@pytest.mark.parametrize(
    ("cells", "is_text"),
    [
        (["1-2", "3+", "0"], True),
        (["<50", "50-60"], True),
        (["<50", ">=50"], True),
        (["0", "1", "2", "3+", "3+"], True),
        (["A", "B", "0"], True),
        (["yes", "no"], True),
        (["2024-01-02", "2024-01-03"], True),
        (["01.02.2024", "02.02.2024"], True),
        (["0", "1", "unknown", "unknown", "unknown"], False),
        (["<0.1", "<0.2", ">9", "5", "6"], False),
        (["ND"] * 9 + ["1.5", "2.5"], False),
        (["0", "1"] * 20 + ["l", "O", "o1"], False),
        (["12%", "15%"], False),
        (["(2.5)", "(3.5)", "4.5-", "1"], False),
        (["$1,200.50", "$3"], False),
        (["1.5 mg", "2.5 mg"], False),
        (["", ""], False),
    ],
)
def test_categories_are_told_from_damaged_numbers(tmp_path, cells, is_text):
    assert column(tmp_path, cells)["x"].is_text is is_text


@pytest.mark.parametrize("mark", ".,")
def test_floats_are_correctly_rounded(tmp_path, mark):
    rng = random.Random(1)
    cells = [f"{rng.random() * 10 ** rng.randint(-30, 30):.{rng.randint(1, 25)}e}" for _ in range(3000)]
    assert numbers(column(tmp_path, [cell.replace(".", mark) for cell in cells])) == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["well", "Sick ", "sick", "SICK", "sick", "None"], ["None", "sick", "well"]),
        (["10", "1.0", "01", "1", "2", "-0", "0.50"], ["0", "0.5", "1", "2", "10"]),
        (["1,0", "1", "2,5"], ["1", "2.5"]),
        (["b", "10", "9", "A"], ["9", "10", "A", "b"]),
        (["Café", "Cafe\u0301", "café\xa0"], ["Café"]),
        (["9007199254740993", "9007199254740992", "09007199254740993"], ["9007199254740992", "9007199254740993"]),
        (["1" * 30, "1" * 29 + "2"], ["1" * 30, "1" * 29 + "2"]),
        (["+", "-"], ["+", "-"]),
        (["pos.", "pos", "pos", "neg."], ["neg.", "pos"]),
        (["NA", ""], []),
    ],
)
def test_labels_merge_spellings_whatever_the_row_order(tmp_path, cells, names):
    forward, backward = (column(tmp_path, order) for order in (cells, cells[::-1]))
    assert forward["x"].labels.names == backward["x"].labels.names == names
    assert labels(forward, "x") == labels(backward, "x")[::-1]


@pytest.mark.parametrize(("count", "dtype"), [(127, np.int8), (129, np.int16), (40_000, np.int32)])
def test_codes_are_as_small_as_they_can_be(tmp_path, count, dtype):
    codes = column(tmp_path, [f"p{number:05}" for number in range(count)])["x"].labels.codes
    assert codes.dtype == dtype
    assert codes.tolist() == list(range(count))


def test_labels_are_found_as_typed(tmp_path):
    found = column(tmp_path, ["0", "1.0", "2.5", "Sick"])["x"].labels
    assert list(map(found.find, ["01", "1e0", "2,50", " sick", "3", "true"])) == [1, 1, 2, 3, None, None]
    assert list(map(column(tmp_path, ["TRUE", "FALSE"])["x"].labels.find, ["true", "1", "0"])) == [1, 1, 0]


def test_missing_for_a_column_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r'^study.yaml:2: no column "w"'):
        column(tmp_path, ["1"], missing={"w": [-99]})


def test_identifiers_are_known_by_name():
    known = ["id", "ID", "patient_id", "PatientID", "patientid", "Subject", "Sample No.", "Unnamed: 0", "...1"]
    others = ["lipid", "acid", "uric_acid", "LIPID", "x", "ID50", "body mass index", "patient_age", "case", "Number"]
    assert list(filter(names_an_identifier, known + others)) == known


def test_a_marker_that_only_some_columns_have_is_told_with_those_columns(tmp_path):
    text = "y,x,births,mass,dose,unmet\na,0,0,0,-9,1\nb,2,NA,3,NA,2\nb,3,1,4,5,3\n"
    missing = {"x": [0], "mass": [0], "dose": [-9], "unmet": [0]}
    table = read_text(tmp_path, text, ("y", "births", *missing), missing=missing)
    assert numbers(table, "births") == [0, None, 1]
    assert table.notes()[1:] == [
        'Read as missing: "NA".',
        'Read as missing in "x", "mass": "0".',
        'Read as missing in "dose": "-9", "NA".',
    ]
