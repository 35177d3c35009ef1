import datetime
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt
from table_tools import labels, loaded, numbers, opened, read, read_text

from roc_report.config.source import Source
from roc_report.dataset.reading import open_table
from roc_report.errors import InputError

FRAME = pd.DataFrame({"y": ["a", "A ", None, "b", None], "x": [0.1, None, None, -99, None], "z": [1, 2, None, 4, 5]})


def from_frame(frame, named=("y", "x"), **settings):
    return loaded(open_table(Source(**settings), None, "config", named, frame), named)


def to_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for number, row in enumerate([frame.columns, *frame.to_numpy()]):
        for position, value in enumerate(row):
            if pd.notna(value):
                sheet.write(number, position, value)
    book.save(path)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def with_views(frame):
    return pa.table(frame).cast(pa.schema({"y": pa.string_view(), "x": pa.float64(), "z": pa.float64()}))


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


WRITERS = {
    "d.parquet": lambda frame, path: frame.to_parquet(path),
    "d.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "d.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "delta.parquet": lambda frame, path: frame.to_parquet(
        path, use_dictionary=False, column_encoding={"y": "DELTA_BYTE_ARRAY"}
    ),
    "views.parquet": lambda frame, path: pq.write_table(with_views(frame), path),
    "csv.zip": lambda frame, path: zipped(
        path, {"README.txt": "Hi", "__MACOSX/._d.csv": "", "in/d.csv": frame.to_csv(index=False)}
    ),
    "xlsx.zip": lambda frame, path: zipped(
        path,
        {
            "d.xlsx": workbook(
                path, a=[list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
            ).read_bytes()
        },
    ),
    "d.xls": to_xls,
    "text.xls": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "d.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "d.jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "d.sav": lambda frame, path: pyreadstat.write_sav(frame.fillna({"y": ""}), path),
    "d.dta": lambda frame, path: frame.fillna({"y": ""}).astype({"x": "float32"}).to_stata(path, write_index=False),
    "d.xpt": lambda frame, path: pyreadstat.write_xport(frame.fillna({"y": ""}), path),
}


@pytest.mark.parametrize("name", [*WRITERS, "DataFrame"])
def test_every_format_gives_the_same_columns(tmp_path, name):
    if name in WRITERS:
        WRITERS[name](FRAME, tmp_path / name)
    table = read(tmp_path / name, missing=[-99]) if name in WRITERS else from_frame(FRAME, missing=[-99])
    assert (labels(table), numbers(table)) == (["A", "A", "b", None], [0.1, None, None, None])
    assert len(table.sha256()) == 64


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in ("text.xls", "d.xpt")])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    WRITERS[name](FRAME, tmp_path / name)
    data = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match=name):
        read_text(tmp_path, data[: len(data) // 3], name=name)


@pytest.mark.parametrize("stored", [False, True])
def test_native_types(tmp_path, stored):
    frame = pd.DataFrame(
        {
            "flag": pd.array([True, False, None]),
            "single": np.float32([0.1, 15.1, np.nan]),
            "exact": [Decimal("0.10"), Decimal("1234.50"), None],
            "long": pd.array([2**60, 2**60 + 1, None]),
            "day": pd.to_datetime(["2024-01-02", "2024-01-01", None]),
            "grade": pd.Categorical(["low", "high", None], categories=["unused", "low", "high"]),
            "endless": [1, 2, np.inf],
        },
        index=pd.Index([7, 9, 8], name="tube"),
    )
    frame.to_parquet(tmp_path / "d.parquet")
    table = read(tmp_path / "d.parquet", list(frame)) if stored else from_frame(frame, list(frame))
    assert [numbers(table, name)[:2] for name in ("flag", "single", "exact")] == [[1, 0], [0.1, 15.1], [0.1, 1234.5]]
    assert labels(table, "flag") == ["TRUE", "FALSE", None]
    assert labels(table, "long") == [str(2**60), str(2**60 + 1), None]
    assert labels(table, "day") == ["2024-01-02", "2024-01-01", None]
    assert table["grade"].labels.names == ["high", "low"]
    assert [name for name in frame if table[name].is_text] == ["day", "grade"]
    assert list(filter(table.is_identifier, table.header)) == ["tube"]
    with pytest.raises(InputError, match=r", row 3: .*infinite"):
        numbers(table, "endless")


def test_mixed_objects_and_intervals_in_a_frame():
    frame = pd.DataFrame({"y": pd.cut([1, 5, 9], [0, 5, 10]), "x": [1.234, "2,5", 3]})
    table = from_frame(frame)
    assert (labels(table), numbers(table)) == (["(0, 5]", "(0, 5]", "(5, 10]"], [1.234, 2.5, 3])


def test_a_frames_digest_follows_its_content():
    digests = [from_frame(frame).sha256() for frame in (FRAME, FRAME.copy(), FRAME.assign(z=0), FRAME.assign(y="a"))]
    assert digests[0] == digests[1] and len(set(digests)) == 3


def test_a_partitioned_parquet_folder(tmp_path):
    frame = pd.DataFrame({"y": ["a/b", "c", "c"], "x": [1, 2, np.inf]})
    frame.to_parquet(tmp_path / "rows", partition_cols=["y"], basename_template="part{i}.parquet")
    (tmp_path / "rows" / "_SUCCESS").touch()
    (tmp_path / "rows" / ".part0.parquet.crc").touch()
    table = read(tmp_path / "rows")
    assert labels(table) == ["a/b", "c", "c"]
    with pytest.raises(InputError, match=r"^rows/y=c/part0.parquet, row 2: "):
        numbers(table)


@pytest.mark.parametrize("sign", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v2.metadata.json"])
@pytest.mark.parametrize("named", [".", "data", "data/site=a"])
def test_a_table_that_keeps_old_versions(tmp_path, sign, named):
    for file in (tmp_path / sign, tmp_path / "data/site=a/part.parquet"):
        file.parent.mkdir(parents=True)
        FRAME.to_parquet(file)
    with pytest.raises(InputError, match="old versions"):
        read(tmp_path / named)


def test_files_of_another_table_in_the_folder(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME[["y"]].to_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match=r'b.parquet in .* has no column "x"'):
        read(tmp_path)


def test_the_sheet_with_the_columns_is_chosen(tmp_path):
    path = workbook(
        tmp_path / "d.xlsx",
        Empty=[],
        Codebook=[["variable", "meaning"], ["y", "status"], ["x", "marker"]],
        Data=[["Title"], [], [None, "y", "x"], [None, 1, 1.234], [None, "1.0", "2,5"], [None, False, "#N/A"]],
        Later=[["y", "z"], ["a", 9]],
    )
    table = read(path)
    assert (table.header, labels(table), numbers(table)) == (["y", "x"], ["1", "1", "FALSE"], [1.234, 2.5, None])
    assert '"Data"' in table.notes()[0]
    assert opened(path, ["y"], sheet="later").header == ["y", "z"]
    with pytest.raises(InputError, match='"Data", "Later"'):
        opened(path, ["y"])
    with pytest.raises(InputError, match='Did you mean "Later"'):
        read(path, sheet="Latre")


@pytest.mark.parametrize(
    ("last", "words"),
    [(["Total", 6], "totals"), (["b", datetime.date(2024, 1, 2)], '"2024-01-02"'), (["b", "1,234"], "two ways")],
)
def test_faults_on_a_sheet_give_its_row(tmp_path, last, words):
    path = workbook(tmp_path / "d.xlsx", Data=[[], ["y", "x"], ["a", 1.5], [], ["a", 2], ["b", 2.5], last])
    with pytest.raises(InputError, match=f"^d.xlsx:7: .*{words}"):
        numbers(read(path))


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    path = workbook(tmp_path / "d.xlsx", Data=[["y", "x"], ["a", 1], [None, 2], ["b", 3]])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("A2:A3")
    book.save(path)
    assert labels(read(path)) == ["a", "a", "b"]


def test_json_lines_of_mixed_types_and_nested_objects(tmp_path):
    text = '{"y": 1, "lab": {"x": 1.5}}\n\n{"y": "1", "lab": {"x": "NA"}}\n{"y": 100000000000000000001}\n'
    table = read_text(tmp_path, text, ["y", "lab.x"], "d.jsonl")
    assert (labels(table), numbers(table, "lab.x")) == (["1", "1", "100000000000000000001"], [1.5, None, None])


@pytest.mark.parametrize("line", ['{"y": "b", "x": "<1"}', '{"y": "b", "x":', '{"y": "b", "x": 1, "x": 2}', "[1]"])
def test_faults_in_json_lines_give_the_line(tmp_path, line):
    with pytest.raises(InputError, match=r"^d.jsonl:3: "):
        numbers(read_text(tmp_path, f'{{"y": "a", "x": 1}}\n\n{line}\n', name="d.jsonl"))


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels(tmp_path, kind):
    frame = pd.DataFrame({"y": [2, 1, 1], "x": [40, 50, 999]})
    words = {"y": {1: "Well", 2: "Sick"}, "x": {999: "Unknown"}}
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / f"d.{kind}", variable_value_labels=words)
    table = read(tmp_path / f"d.{kind}", missing=["unknown"])
    assert (labels(table), numbers(table, "y"), numbers(table)) == (["Sick", "Well", "Well"], [2, 1, 1], [40, 50, None])
    assert table["y"].labels.find("sick") == table["y"].labels.find("2.0") == 1
    assert (table["y"].is_text, not table["y"].holds_words, table["x"].is_text) == (True, True, False)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"pip install '\.\[stats-files\]'"):
        read_text(tmp_path, "$FL2", name="d.sav")


def test_a_zip_of_several_tables(tmp_path):
    zipped(tmp_path / "d.zip", {"train.csv": "y,x", "test.csv": "y,x"})
    with pytest.raises(InputError, match=r'several tables \("train.csv", "test.csv"\)'):
        read(tmp_path / "d.zip")


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_any_frame_with_arrows_stream_interface(library):
    frame = FRAME.assign(grade=pd.Categorical(["low", "high", None, "low", "low"], ["low", "high"], ordered=True))
    if library == "polars":
        polars = pytest.importorskip("polars")
        given = polars.from_pandas(frame).cast({"grade": polars.Enum(["low", "high"]), "x": polars.Float32})
    else:
        given = pa.table(frame).to_reader()
    table = from_frame(given, missing=[-99])
    assert (labels(table), numbers(table)) == (["A", "A", "b", None], [0.1, None, None, None])
    assert (table.order("grade"), labels(table, "grade")) == (["low", "high"], ["low", "high", "low", "low"])
    assert len(table.sha256()) == 64


def test_an_arrow_table_is_read_without_pandas(tmp_path):
    FRAME.to_csv(tmp_path / "d.csv")
    script = """
import sys, pyarrow.csv
from roc_report.config.source import Source
from roc_report.dataset.reading import open_table
table = open_table(Source(), None, "", ["y"], pyarrow.csv.read_csv("d.csv"))
assert table["y"].labels.names == ["A", "b"] and table["z"].values[0] == 1 and "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_parquet_keeps_a_categorys_order(tmp_path):
    order = ["low", "unused", "high"]
    frame = pd.DataFrame({"y": pd.Categorical(["high", "low"], order, True), "x": pd.Categorical([5, 1], ordered=True)})
    frame.to_parquet(tmp_path / "d.parquet")
    for table in (read(tmp_path / "d.parquet"), from_frame(frame)):
        assert (table.order("y"), table.order("x"), numbers(table)) == (order, None, [5, 1])


@pytest.mark.parametrize("hidden", ["Data", "Other"])
@pytest.mark.parametrize("name", ["d.xlsx", "d.ods"])
def test_hidden_rows_are_read_and_told_of(tmp_path, name, hidden):
    with pd.ExcelWriter(tmp_path / name, engine="odf" if name == "d.ods" else "openpyxl") as writer:
        FRAME[["z"]].to_excel(writer, sheet_name="Other", index=False)
        FRAME.to_excel(writer, sheet_name="Data", index=False)
        if name == "d.ods":
            writer.sheets[hidden].childNodes[2].setAttribute("visibility", "filter")
        else:
            writer.sheets[hidden].row_dimensions[3].hidden = True
    table = read(tmp_path / name)
    assert (table.size, len(table.reader.hidden_rows)) == (4, hidden == "Data")


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        ([["a", 1.5], ["b", 2]], {"columns": ["y", "x"]}),
        ([["y", "x"], ["Ill?", "Score"], ["a", 1.5], ["b", 2], ["Total", 3.5]], {"skip_rows": [2, 5]}),
        ([[None, 101, 102], ["x", 1.5, 2], ["y", "a", "b"]], {"transpose": True}),
    ],
)
def test_layouts_on_a_sheet(tmp_path, rows, settings):
    table = read(workbook(tmp_path / "d.xlsx", Data=rows), **settings)
    assert (labels(table), numbers(table)) == (["a", "b"], [1.5, 2])
