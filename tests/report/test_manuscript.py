import io
import re
import struct
import subprocess
from functools import cache
from xml.etree import ElementTree

import docx
import lxml.html
import pytest

from roc_report.manuscript.figures import figure_files
from roc_report.manuscript.word import word_document
from roc_report.report.page import render_page


@pytest.fixture(scope="module")
def word_of(page_of):
    return cache(lambda study: word_document(page_of(study)))


def opened(content):
    return docx.Document(io.BytesIO(content))


def in_style(document, style):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style]


def test_the_word_file_has_the_pages_headings_captions_pictures_and_methods(word_of, page_of):
    document, page = opened(word_of("breast_cancer")), lxml.html.fromstring(page_of("breast_cancer"))

    def on_page(path):
        return [" ".join(element.text_content().split()) for element in page.xpath(path)]

    assert in_style(document, "Title") == ["Risk classification of breast tumours"]
    assert [text for text in in_style(document, "Heading 1") if text != "Appendix"] == on_page("//h2")
    assert [text.split(".")[0] + "." for text in in_style(document, "Caption")] == on_page("//figcaption/b[1]")
    pictures = [shape._inline.docPr.get("descr") for shape in document.inline_shapes]
    assert pictures == page.xpath("//figure//svg[@role='img']/@aria-label")
    paragraphs = [paragraph.text.strip() for paragraph in document.paragraphs]
    assert [paragraphs.count(text) for text in on_page("//p[@class='methods']")] == [1]
    assert not re.search("Save SVG|Go to the cutoff|use strict|links to its equation", " ".join(paragraphs))


def test_matrices_are_tables_that_can_be_edited(word_of):
    tables = [
        [[cell.text for cell in row.cells] for row in table.rows] for table in opened(word_of("breast_cancer")).tables
    ]
    assert [
        ["", "Called Malignant", "Called Benign"],
        ["Truly Malignant", "161\ntrue positive (TP)", "51\nfalse negative (FN)"],
        ["Truly Benign", "12\nfalse positive (FP)", "345\ntrue negative (TN)"],
    ] in tables
    assert tables[0][2][0] == "radius"
    assert re.match(r"0\.938\n0\.9\d+ to 0\.9\d+", tables[0][2][1])


def test_users_words_stay_words(word_of):
    document = opened(word_of("awkward"))
    assert in_style(document, "Title")[0].startswith("<img src=x id=evil onerror=")
    assert not [relation for relation in document.part.rels.values() if relation.is_external]


def test_a_house_template_carries_over(analysis_of, renderer, tmp_path):
    (tmp_path / "data.html.j2").write_text(
        'Loose <b>words</b>\x0b here<ol start="3"><li>one</li><li><p>two</p></li></ol><ul><li>dot</li></ul>'
        '<table><tr><td>a</td></tr><tr><td><p>b</p></td><td>c</td></tr></table><table></table><img src="data:,">'
        '<p hidden>unseen</p><pre>x\n  y</pre><p><a href="https://example.org/lab">The lab</a></p>'
    )
    document = opened(word_document(render_page(analysis_of("calls_only"), renderer, ["data"], tmp_path)))
    texts = [paragraph.text.strip() for paragraph in document.paragraphs if paragraph.text]
    start = texts.index("Loose words here")
    assert texts[start + 1 : start + 6] == ["3.\tone", "4.\ttwo", "dot", "x\n  y", "The lab"]
    assert [[cell.text for cell in row.cells] for row in document.tables[-1].rows] == [["a", ""], ["b", "c"]]
    assert [link.url for each in document.paragraphs for link in each.hyperlinks] == ["https://example.org/lab"]


def test_libreoffice_converts_the_word_file(word_of, program, tmp_path):
    (tmp_path / "report.docx").write_bytes(word_of("breast_cancer"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", "pdf", "report.docx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output([program("pdftotext"), "-layout", tmp_path / "report.pdf", "-"], text=True)
    assert re.search(r"Truly Malignant\s+161\s+51", text)
    assert "Provenance" in text


def test_each_chart_is_saved_a_column_wide_in_three_formats(page_of, caplog):
    files = figure_files(page := page_of("held_out"))
    names = set(re.findall('data-name="(.*?)"', page))
    assert {"overlay", "roc-a", "roc-fit", "flow"} <= names
    assert set(files) == {f"{name}.{suffix}" for name in names for suffix in ("svg", "pdf", "png")}
    for name in names:
        assert ElementTree.fromstring(files[f"{name}.svg"]).get("width") == "85.00mm"
        assert re.search(rb"/MediaBox ?\[0 0 240\.9", files[f"{name}.pdf"])
        picture = files[f"{name}.png"]
        [pixels], [per_metre] = (
            struct.unpack_from(">I", picture, picture.index(tag) + 4) for tag in (b"IHDR", b"pHYs")
        )
        assert (round(per_metre * 0.0254), round(1000 * pixels / per_metre)) == (300, 85)
    assert caplog.messages == []
