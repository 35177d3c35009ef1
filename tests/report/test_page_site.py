import csv
import io
import re
from dataclasses import replace

import pyarrow as pa
import pytest
from markdown_it import MarkdownIt

from roc_report.publish.csv_text import csv_bytes
from roc_report.publish.tables import csv_tables
from roc_report.report.site import Entry, render_index, render_summary

TITLE = "a | b\n# <img src=x> [c](d) *e* `f` \\| @g"


@pytest.fixture
def entries(analysis_of):
    return [
        Entry("cancer #1?", replace(analysis_of("breast_cancer").results, title=TITLE)),
        Entry("failing", analysis_of("everything").results),
        Entry("calls", analysis_of("calls_only").results),
        Entry("<broken>", None),
    ]


def test_index_links_each_report_and_gives_its_status(entries):
    page = render_index(entries)
    assert b'<meta name="generator" content="roc-report">' in page.encode()[:500]
    assert re.findall(r'<a href="(.*?)"', page) == ["cancer%20%231%3F.html", "failing.html", "calls.html"]
    for text in ("569", "combined", "1 of 2 failed", "could not be built", "&lt;broken&gt;"):
        assert text in page
    assert "<img" not in page


def test_summary_keeps_text_as_text(entries):
    html = MarkdownIt("commonmark").enable("table").render(render_summary(entries))
    assert "<td>a | b # &lt;img src=x&gt; [c](d) *e* `f` \\| @g (" in html
    assert html.partition("</table>")[0].count("<tr>") == len(entries) + 1
    assert not re.search(r"<(img|a|em|code|h1|broken)\b", html)
    assert "<strong>1 of 2 failed</strong>" in html


def read(text):
    return list(csv.DictReader(io.StringIO(text.decode())))


def test_csv_holds_the_exercise(analysis_of):
    tables = csv_tables(analysis_of("breast_cancer"))
    first = next(row for row in read(tables["cutoffs.csv"]) if row["rule"] == "15")
    assert [first[name] for name in ("model", "rule", "tp", "fp", "fn", "tn")] == [
        "radius",
        "15",
        "161",
        "12",
        "51",
        "345",
    ]
    assert float(first["sensitivity"]) == 161 / 212
    assert float(read(tables["models.csv"])[0]["auc"]) == pytest.approx(0.9375, abs=5e-5)


def test_a_file_name_has_one_header(analysis_of, any_study):
    usual = csv_tables(analysis_of("everything"))
    for name, text in csv_tables(analysis_of(any_study)).items():
        assert text.partition(b"\n")[0] == usual[name].partition(b"\n")[0]


@pytest.mark.parametrize(
    ("name", "saved"),
    [("=1+1", "'=1+1"), (" @x", "' @x"), ("-x", "'-x"), ("a;+b", "a;'+b"), ("\t=x", "'\t'=x"), ("a - b", "a - b")],
)
def test_a_name_cannot_become_a_formula(analysis_of, name, saved):
    analysis = analysis_of("unvalidated")
    results = replace(analysis.results, models=[replace(analysis.results.models[0], name=name)])
    tables = csv_tables(replace(analysis, results=results, scores={name: analysis.scores["fit"]}))
    assert {row["model"] for text in tables.values() for row in read(text)} == {saved}
    assert read(csv_bytes(pa.table({name: [1]}))) == [{saved: "1"}]


def test_a_table_with_no_rows_is_its_header():
    empty, one = pa.schema({"a": pa.string()}).empty_table(), pa.table({"a": ["x"]})
    assert (csv_bytes(empty), csv_bytes(pa.concat_tables([empty, one, empty]))) == (b"a\n", b'a\n"x"\n')


def test_bytes_and_categories_are_text_too():
    cells = pa.table({"bytes": [b"=1", b"\xff"], "category": pa.array(["@a", "b"]).dictionary_encode()})
    assert [tuple(row.values()) for row in read(csv_bytes(cells))] == [("'=1", "'@a"), ("\\xff", "b")]


def test_numbers_stay_numbers_with_every_digit():
    cells = pa.table({"number": [-0.5, 0.1 + 0.2, None], "as typed": ["-0,5", "+1e-3", "-1+1"]})
    assert [tuple(row.values()) for row in read(csv_bytes(cells))] == [
        ("-0.5", "-0,5"),
        (repr(0.1 + 0.2), "+1e-3"),
        ("", "'-1+1"),
    ]
