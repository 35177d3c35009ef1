import gzip
import hashlib
import subprocess
import sys

import pandas as pd
import pytest
from table_tools import labels, numbers, opened, read, read_text

from roc_report.errors import InputError

SAME_TABLE = {
    "clean": "y,x\na,1.5\na,2\nb,3\nb,4\n",
    "no last line end": "y,x\na,1.5\na,2\nb,3\nb,4",
    "old Mac line ends": "y,x\ra,1.5\ra,2\rb,3\rb,4\r",
    "doubled carriage returns": "y,x\r\r\na,1.5\r\r\na,2\r\r\nb,3\r\r\nb,4\r\r\n",
    "a line for Excel": "sep=;\ny;x\na;1,5\na;2\nb;3\nb;4\n",
    "a comma in a heading": "y;x;crp, mg\na;1,5;1\na;2;1,2\nb;3;1,3\nb;4;1,4\n",
    "details that name a column": "Outcome,y\nRows,4\n\ny,x\na,1.5\na,2\nb,3\nb,4\n",
    "groups above the header": "y,Markers,\ny,x,z\na,1.5,1\na,2,1\nb,3,1\nb,4,1\n",
    "stray separators": "y,x\na,1.5,\na,2\nb,3,,\nb,4\n",
    "a separator after the header only": "y,x,\na,1.5\na,2\nb,3\nb,4\n",
    "a separator after the rows only": "y,x\na,1.5,\na,2,\nb,3,\nb,4,\n",
    "spaces before quotes": 'y, z, x\n"a", "p, q", 1.5\n"a", "", 2\n"b", "", 3\n"b", "", 4\n',
    "spaces after quotes": 'y,x\n"a" ,1.5\n"a" ,2\n"b" ,3\n"b" ,4\n',
    "inches": 'y,x,z\na,1.5,5" tall\na,2,\nb,3,\nb,4,6" tall\n',
    "a quoted line break": 'y,x,z\na,1.5,"one\ntwo, three, four"\na,2,\nb,3,\nb,4,\n',
    "empty rows and columns": ",,,\n,y,,x\n,a,,1.5\n   \n,a,,2\n,,,\n,b,,3\n,b,,4\n\n",
    "R's row names": "y\tx\n1\ta\t1.5\n2\ta\t2\n5\tb\t3\n4\tb\t4\n",
    "R's defaults": '"y" "x" "z"\n"1" "a" 1.5 "p, q"\n"2" "a" 2 ""\n"3" "b" 3 NA\n"4" "b" 4 ""\n',
    "R's row names between commas": '"y","x"\n"p","a",1.5\n"q","a",2\n"r","b",3\n"s","b",4\n',
    "columns lined up by spaces": "  y    x\n  a  1.5\n  a    2 \n  b    3\n  b    4\n",
    "numbers as headings": "y,x,400,410\na,1.5,400,1\na,2,1,1\nb,3,1,2\nb,4,2,1\n",
    "total as a label": "y,x,operation\na,1.5,Partial\na,2,Total\nb,3,Partial\nb,4,Total\n",
    "average as a rare label": "y,x,rating\na,1.5,Good\na,2,Good\nb,3,Poor\nb,4,Average\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_harmless_forms_read_as_the_clean_file(tmp_path, text):
    table = read_text(tmp_path, text)
    assert (labels(table), numbers(table), table.size) == (["a", "a", "b", "b"], [1.5, 2, 3, 4], 4)


FAULTS = {
    "short row": ("y,x,z\na,1,1\nb,2\nb,3,1\n", 3, "cut short"),
    "long row": ("y,x\na,1\nb,2,5\nb,3\n", 3, "too long"),
    "long row among stray separators": ("y,x,\na,1,\nb,2,5,\nb,3,\n", 3, "too long"),
    "all rows long": ("y,x\na,1,5\nb,2,5\n", 2, "too long"),
    "no header": ("a,1.5\na,2\nb,3\nb,4\na,5\n", 1, "dataset.columns"),
    "no header above identifiers": ("P1,6.3,NA,1\nP2,2,4,0\nP3,3,5,1\n", 1, "dataset.columns"),
    "no header above labels": ("pos,yes\nneg,no\npos,no\nneg,yes\npos,no\n", 1, "dataset.columns"),
    "cases in columns": ("sample,S1,S2\nx,1,2\ny,a,b\n", 2, "dataset.transpose"),
    "a survey's labels": ("y,x\nIll?,Score\nQ1,Q2\na,1\nb,2\n", 2, "dataset.skip_rows"),
    "row names or a stray separator": ("x\ty\tz\n" + "".join(f"{n}\t7\ta\t\n" for n in range(6)), 1, "row names"),
    "open quote": ('y,x,z\na,1,ok\nb,2,"oops\nb,3,ok\n', 3, "quote"),
    "open quote on the last line": ('x,y\n1,a\n2,"b', 3, "quote"),
    "two open quotes": ('y,x,z\na,1,"one\nb,2,ok\nb,3,"two\na,4,ok\n', 2, "quote"),
    "ditto marks": ('y,x,z\na,1,ok\nb,2,"\nb,3,"\na,4,ok\n', 3, "quote"),
    "one name twice": ("Title\ny,x,x\na,1,2\nb,2,3\n", 2, "share the name"),
    "no rows": ("y,x\n\n", 1, "no rows"),
    "units": ("y,x\n,mg/L\na,1\nb,2\n", 2, "units"),
    "units of unused columns": ("y,x,z\n,,kg\na,1,70\nb,2,80\n", 2, "units"),
    "total as the outcome": ("y,x\na,1\na,2\nb,3\nb,4\nTotal,10\n", 6, "totals"),
    "total with no outcome": ("site,y,x\nA,a,1\nA,a,2\nB,b,3\nB,b,4\nTOTAL:,,10\n", 6, "totals"),
    "total of a numeric outcome": ("site,y,x\nA,1,1\nA,1,2\nB,0,3\nB,0,4\nTotal,2,10\n", 6, "totals"),
    "total that looks like a case": ("site,y,x\nA,1,1\nA,0,2\nB,0,3\nB,0,4\nTotal,1,10\n", 6, "totals"),
    "median among identifiers": ("id,y,x\np1,1,1\np2,1,2\np3,0,3\np4,1,4\nMedian,1,2.5\n", 6, "averages"),
    "total beside a remark": ("z,y,x,w\nA,a,1,\nA,a,2,\nB,b,3,\nB,b,4,\nSum,,10,checked\n", 6, "totals"),
    "subtotals": ("site,y,x\nA,a,1\nA,b,2\nA Total,,3\nB,a,3\nB,b,4\nB Total,,7\n", 4, "totals"),
    "lines are counted as an editor does": ('Title\n\ny,x,z\na,1,"p\nq"\n\nb,oops,\nb,2,\n', 7, '"oops"'),
    "blank lines are counted": ("y,x\r\n\r\na,1\r\n,\r\nb,oops\r\nb,2\r\n", 5, '"oops"'),
}


@pytest.mark.parametrize(("text", "line", "words"), FAULTS.values(), ids=FAULTS)
def test_damage_is_located(tmp_path, text, line, words):
    with pytest.raises(InputError, match=f"^d.csv:{line}: .*{words}"):
        numbers(read_text(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("a;1,5\nb;2\n", {"columns": ["y", "x"]}),
        ("Title\nV1,V2\na,1.5\nb,2\n", {"columns": ["y", "x"], "skip_rows": [1, 2]}),
        ('y,x\nIll?,"Score\nQ1,Q2\na,1.5\nb,2\nFootnote', {"skip_rows": [2, 3, 6, 99]}),
        ("Title\n,S1,S2\ny,a,b\n\ntotal,1,2\nx,1.5,2\n", {"transpose": True}),
        ("S1\tS2\nx\t1.5\t2\ny\ta\tb\n", {"transpose": True}),
        ("y;a;b\nx;1,5;2\n", {"transpose": True}),
        ("y§x\na§1.5\nb§2\n", {"separator": "§"}),
    ],
)
def test_layouts_that_a_setting_names(tmp_path, text, settings):
    table = read_text(tmp_path, text, **settings)
    assert (labels(table), numbers(table)) == (["a", "b"], [1.5, 2])


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("@relation r\n@attribute y {a,b}\n@ATTRIBUTE x numeric\n@data\na,1\n", {}, "ARFF"),
        ("a,1,5\nb,2,6\n", {"columns": ["y", "x"]}, "2 names, but d.csv has 3"),
        ("y,x\n,kg\na,1\nb,oops\n", {"skip_rows": 2}, "^d.csv:4: "),
        ("id,S1,S2\ny,a,b\nx,1,oops\n", {"transpose": True}, "^d.csv, column 3: "),
    ],
)
def test_faults_of_layout(tmp_path, text, settings, words):
    with pytest.raises(InputError, match=words):
        numbers(read_text(tmp_path, text, **settings))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    table = read_text(tmp_path, "é;µg\ndécédé;1\nguéri – €;2\n".encode(encoding), ["É", "µg"])
    assert labels(table, "é") == ["décédé", "guéri – €"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    table = read_text(tmp_path, ("y,x\n" + "well,1.25\n" * 500_000 + "décédé,2\n").encode(encoding))
    assert table["y"].labels.names == ["décédé", "well"]


def test_settings_override_what_is_found(tmp_path):
    table = read_text(tmp_path, "y x\nжил 1,234\n".encode("cp1251"), encoding="cp1251", separator=" ", decimal=",")
    assert (labels(table), numbers(table)) == (["жил"], [1.234])


@pytest.mark.parametrize(("encoding", "words"), [("utf-8", "d.csv:3: .*encoding"), ("klingon", "no encoding")])
def test_a_wrong_encoding_is_named(tmp_path, encoding, words):
    with pytest.raises(InputError, match=words):
        read_text(tmp_path, "y,x\na,1\né,2\n".encode("cp1252"), encoding=encoding)


def test_gzip_is_read_and_its_own_bytes_are_hashed(tmp_path):
    data = gzip.compress(b"y\tx\na\t1\nb\t2\n")
    table = read_text(tmp_path, data, name="d.tsv.gz")
    assert (numbers(table), table.sha256()) == ([1, 2], hashlib.sha256(data).hexdigest())
    with pytest.raises(InputError, match="damaged"):
        read_text(tmp_path, data[:-9], name="d.tsv.gz")


def test_a_row_that_is_empty_only_in_the_loaded_columns_counts(tmp_path):
    assert labels(read_text(tmp_path, "y,x,z\na,1,\n,,5\n,,\nb,2,\n")) == ["a", None, "b"]


@pytest.mark.parametrize("named", [[], ["misspelt"], ["sick"], ["status"]])
def test_the_header_is_found_with_little_help(tmp_path, named):
    text = "Clinic, north wing\nExported by:;lab;\n\n;status;x\n0;sick;1,5\n1;sick;2,5\n2;well;3,5\n"
    (tmp_path / "d.csv").write_text(text)
    table = opened(tmp_path / "d.csv", named)
    assert table.header[1:] == ["status", "x"]
    assert list(map(table.is_identifier, table.header)) == [True, False, False]


@pytest.mark.parametrize("named", [[], ["f"], ["misspelt"]])
def test_a_header_without_its_row_names_is_found_with_little_help(tmp_path, named):
    (tmp_path / "d.csv").write_text('"sex" "f"\n"1" "M" 87\n"2" "F" 72\n"3" "F" 52\n"4" "M" 88\n')
    assert opened(tmp_path / "d.csv", named).header[1:] == ["sex", "f"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_misspelt_column_is_told_from_the_start_of_the_file(tmp_path, encoding):
    text = "\ufeff" * encoding.endswith("be") + "é,x\n" + "".join(f"日本{at},{at}\n" for at in range(80_000))
    (tmp_path / "d.csv").write_bytes(gzip.compress(text.encode(encoding), 1)[:-9])
    table = opened(tmp_path / "d.csv", ["é", "xx"])
    with pytest.raises(InputError, match=r'no column "z".*"é", "x"'):
        table.find("z", "")
    with pytest.raises(InputError, match="damaged"):
        table.load(["x"])


def test_years_are_headings_beside_one_that_is_a_label_too(tmp_path):
    text = "2019,2020,case\n" + "1.5,2,case\n2.5,3,control\n" * 3
    assert read_text(tmp_path, text, ["case"]).header == ["2019", "2020", "case"]


def test_the_repeated_key_of_a_join_is_no_column_for_all(tmp_path):
    table = read_text(tmp_path, "id,y,id,x\n1,a,1,5\n2,b,2,6\n")
    assert table.header == ["y", "x"]
    with pytest.raises(InputError, match="share the name"):
        table.find("ID", "")


def test_names_are_matched_loosely_and_the_exact_one_wins(tmp_path):
    (tmp_path / "d.csv").write_text('y ,ab,AB,"CRP\n(mg/L)",radius_mean\na,1,2,3,4\n')
    table = opened(tmp_path / "d.csv")
    assert [table.find(name, "") for name in (" Y", "AB", "crp (mg/l)")] == ["y", "AB", "CRP (mg/L)"]
    with pytest.raises(InputError, match="columns 2, 3 share"):
        table.find("Ab", "")
    with pytest.raises(InputError) as error:
        table.find("radius_men", "study.yaml:7")
    assert str(error.value) == 'study.yaml:7: no column "radius_men" in d.csv. Did you mean "radius_mean"?'


def test_a_missing_or_empty_file(tmp_path):
    (tmp_path / "tumours.csv").touch()
    with pytest.raises(InputError, match=r'^study.yaml:2: no file "tumors.csv". Did you mean "tumours.csv"'):
        read(tmp_path / "tumors.csv")
    with pytest.raises(InputError, match="is empty"):
        read(tmp_path / "tumours.csv")


def test_notes_say_how_it_was_read_and_name_nobody(tmp_path):
    text = "Secret title\ny;x;who\nSick;1,5;Ann\nsick;NA;ann\n;;\nsick;1.234,5;Bé\n"
    table = read_text(tmp_path, text.encode("cp1252"), ["y", "x", "who"])
    labels(table), numbers(table), labels(table, "who")
    notes = " ".join(table.notes())
    for fact in (
        "Windows-1252",
        "semicolons",
        "above the header",
        "Empty rows",
        "decimal",
        "Thousands",
        '"NA"',
    ):
        assert fact in notes
    assert "secret" not in notes.lower() and "ann" not in notes.lower()


def test_csv_and_parquet_are_read_without_pandas(tmp_path):
    frame = pd.DataFrame({"y": ["a", "b", None], "x": [1.5, None, 2], "k": [1, 2, 3], "t": [True, False, True]})
    frame.to_csv(tmp_path / "d.csv", index=False, na_rep="NA")
    frame.to_parquet(tmp_path / "d.parquet")
    script = """
import sys, pathlib
from roc_report.config.source import Source
from roc_report.dataset.reading import open_table
for name in ("d.csv", "d.parquet"):
    table = open_table(Source(path=name), pathlib.Path(), "", ["y"])
    table.load(table.header)
    [(table[name].labels, table[name].is_text or table[name].values) for name in table.header]
    table.notes(), table.sha256()
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_utf16_without_its_mark_needs_the_setting(tmp_path):
    data = "y,x\na,1\n".encode("utf-16-le")
    with pytest.raises(InputError, match=r"dataset\.encoding"):
        read_text(tmp_path, data)
    assert numbers(read_text(tmp_path, data, encoding="utf-16-le")) == [1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("padding", ["", " "])
def test_a_long_file_of_wide_characters(tmp_path, encoding, padding):
    table = read_text(tmp_path, (f"é,x{padding}\n" + f"{'😀' * 200},1\n" * 6000).encode(encoding), ["é", "x"])
    assert (table.size, table["é"].labels.names) == (6000, ["😀" * 200])
