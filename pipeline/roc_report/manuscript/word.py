"""A page as a Word file. It is walked as it would print, so house templates carry over and nothing is written twice."""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import docx
import lxml.html
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from roc_report.manuscript.figures import CHART, charts_of, png

Element = Any
TEXT_MM, PICTURE_MM, TALLEST_MM = 170, 80, 215
UNPRINTED = " | ".join(
    [
        "//nav | //script | //style | //svg | //comment() | //*[@hidden] | //summary[not(.//h2 or .//h3)]",
        "//summary/small | //section[@id='screen']//tbody/tr[position() > 100]",
        *(f"//*[contains(concat(' ', @class, ' '), ' {name} ')]" for name in ("on-screen", "site", "positions")),
    ]
)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff\u2068\u2069]")
SPACE_BEFORE_BREAK = re.compile(r"\s+(?=<small>|<br>)")
INLINE = {"a", "b", "bdi", "br", "code", "dfn", "em", "i", "img", "s", "small", "span", "strong", "sub", "sup", "u"}
FORMATS = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "dfn": "italic", "u": "underline"}
FORMATS |= {"sup": "superscript", "sub": "subscript", "s": "strike"}
STYLES = {"h1": "Title", **{f"h{level + 1}": f"Heading {level}" for level in range(1, 6)}}
STYLES |= {"figcaption": "Caption", "pre": "Code", "blockquote": "Quote", "dt": "Label"}
CLASS_STYLES = {"footnote": "Table Note", "byline": "Table Note", "rule": "Label", "label": "Label"}
CLASS_STYLES |= {"part": "Heading 1", "notice": "Notice"}
# fmt: off
LOOKS = {  # points, and the space before and after
    "Normal": (10, 0, 6), "Title": (20, 0, 6), "Heading 1": (14, 16, 5), "Heading 2": (11.5, 10, 3),
    "Caption": (9, 8, 5), "Table Text": (8, 1.5, 1.5), "Table Note": (8.5, 2, 2), "Label": (9.5, 8, 2),
    "Notice": (9.5, 3, 3), "Code": (8.5, 2, 8),
}
# fmt: on


def _xml(parent: Any, tag: str, **attributes: object) -> Any:
    parent.append(child := OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()}))
    return child


def _blank_document() -> Any:
    document = docx.Document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm((210 - TEXT_MM) // 2)
    for name, (size, before, after) in LOOKS.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        style.element.rPr._remove_rFonts()
        style.font.name = "Courier New" if name == "Code" else "Arial"
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1.1 if name == "Normal" else 1
    styles["Caption"].font.bold, styles["Label"].paragraph_format.keep_with_next = False, True
    styles["Notice"].paragraph_format.left_indent = Mm(6)
    page.footer.paragraphs[0].alignment = Align.CENTER
    _xml(page.footer.paragraphs[0]._p, "w:fldSimple", instr="PAGE")
    return document


def _pieces(node: Element, within: tuple[Element, ...] = ()) -> Iterator[tuple[str, tuple[Element, ...]] | Element]:
    """Texts, each with the inline elements around it, and the blocks between them."""
    yield node.text or "", within
    for child in node:
        if child.tag in ("br", "small"):
            yield "\v", within
        yield from _pieces(child, (*within, child)) if child.tag in INLINE else [child]
        yield child.tail or "", within


def _write(paragraph: Paragraph, text: str, within: tuple[Element, ...]) -> None:
    run = paragraph.add_run(text)
    for element in within:
        if element.tag in FORMATS:
            setattr(run.font, FORMATS[element.tag], True)
        elif element.tag == "small":
            run.font.bold, run.font.color.rgb = False, RGBColor(0x59, 0x62, 0x6B)
        elif re.match("https?:|mailto:", address := element.get("href", "")):
            link = _xml(paragraph._p, "w:hyperlink")
            link.set(qn("r:id"), paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            link.append(run._r)
            run.underline = True


class _Writer:
    def __init__(self, charts: dict[str, str]) -> None:
        self.document, self._charts = _blank_document(), charts
        self._pictures: Paragraph | None = None

    def block(self, node: Element, style: str = "Normal", lead: str = "") -> None:
        """`lead` is an item's number. Word's own numbering would run on from one list to the next."""
        classes = node.get("class", "").split()
        style = next((CLASS_STYLES[name] for name in classes if name in CLASS_STYLES), STYLES.get(node.tag, style))
        if node.tag == "table":
            self._table(node)
        elif node.tag == "picture":
            self._picture(node.get("name"))
        elif node.tag == "pre":
            self.document.add_paragraph(node.text_content().strip("\n"), style)
        else:
            self._mixed(node, style, lead)

    def _mixed(self, node: Element, style: str, lead: str) -> None:
        paragraph, space = None, True
        for piece in _pieces(node):
            if not isinstance(piece, tuple):
                numbered = node.tag == "ol" and f"{node.index(piece) + int(node.get('start', 1))}.\t"
                inner = {"ol": "List", "ul": "List Bullet"}.get(node.tag, style)
                self.block(piece, inner, numbered or lead)
                paragraph, space, lead = None, True, ""
            elif text := _collapsed(piece[0], space):
                if paragraph is None:
                    paragraph, lead, self._pictures = self.document.add_paragraph(lead, style), "", None
                    if node.tag == "figcaption" and node.getnext() is not None:
                        paragraph.paragraph_format.keep_with_next = True
                _write(paragraph, text, piece[1])
                space = text[-1] in " \n"

    def _picture(self, name: str) -> None:
        """Two to a line. The last line stays with its caption."""
        if self._pictures is None or len(self._pictures.runs) == 2:
            if self._pictures is not None:
                self._pictures.paragraph_format.keep_with_next = False
            self._pictures = self.document.add_paragraph()
            self._pictures.paragraph_format.keep_with_next = True
        picture = self._pictures.add_run().add_picture(io.BytesIO(png(self._charts[name])))
        scale = min(Mm(PICTURE_MM) / picture.width, Mm(TALLEST_MM) / picture.height)
        picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
        picture._inline.attrib.update({"distL": "0", "distR": "0"})
        picture._inline.docPr.set("descr", lxml.html.fromstring(self._charts[name]).get("aria-label"))

    def _table(self, node: Element) -> None:
        rows = [row.xpath("th | td") for row in node.iter("tr")]
        if not (columns := max(map(len, rows), default=0)):
            return
        is_matrix, self._pictures = "matrix" in node.get("class", ""), None
        table = self.document.add_table(0, columns, "Table Grid" if is_matrix else "Light Shading")
        table.autofit, widths = False, [_width(row[at] for row in rows if row[at:]) for at in range(columns)]
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(width * min(TEXT_MM / sum(widths), 2.6))
        _plain_and_tight(table._tbl.tblPr)
        style = self.document.styles["Table Text"].style_id
        for number, cells in enumerate(rows):
            row = table.add_row()
            for rule in ["w:cantSplit", "w:tblHeader"][: 1 + (number == 0)]:
                _xml(row._tr.get_or_add_trPr(), rule)
            for cell, source in zip(row.cells, cells, strict=False):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = style
                paragraph.paragraph_format.keep_with_next = number < len(rows) - 1 and (len(rows) < 12 or number < 2)
                paragraph.alignment = Align.CENTER if is_matrix else Align.RIGHT if "data-n" in source.attrib else None
                for piece in _pieces(source):
                    words, within = piece if isinstance(piece, tuple) else (f"\v{piece.text_content()}", ())
                    if text := _collapsed(words, not paragraph.runs):
                        _write(paragraph, text, within)
                if "wrong" in source.get("class", ""):
                    _xml(cell._tc.get_or_add_tcPr(), "w:shd", val="clear", fill="FBE9DC")
        self.document.add_paragraph(style="Table Note").paragraph_format.line_spacing = Pt(2)


def _plain_and_tight(properties: Any) -> None:
    """No bands, no bold first column, and a millimetre beside each cell's text."""
    properties.remove(properties.find(qn("w:tblLook")))
    margins = _xml(properties, "w:tblCellMar")
    for side in ("w:left", "w:right"):
        _xml(margins, side, w=Mm(1).twips, type="dxa")
    _xml(properties, "w:tblLook", val="0620", firstRow=1, firstColumn=0, noHBand=1, noVBand=1)


def _collapsed(text: str, at_start: bool) -> str:
    text = re.sub(r"[ \t\r\n]+", " ", text).replace("\v", "\n")
    return text.lstrip() if at_start else text


def _width(cells: Iterator[Element]) -> float:
    """In letters: enough for every word, and for most figures to stay on one line."""
    needs = [4.0]
    for cell in cells:
        for text in cell.itertext():
            needs += [min(len(word), 22) * 1.15 for word in text.split()]
            if cell.get("scope") != "col":
                needs.append(min(len(text), 18 if "data-n" in cell.attrib else 14 + len(text) / 5, 36))
    return max(needs) + 2.5


def word_document(page: str) -> bytes:
    marked = CHART.sub(r'<picture name="\1"></picture>', SPACE_BEFORE_BREAK.sub("", NOT_XML.sub("", page)))
    html = lxml.html.document_fromstring(marked)
    for element in html.xpath(UNPRINTED):
        element.drop_tree()
    writer = _Writer(charts_of(page))
    writer.block(html.body)
    about = writer.document.core_properties
    about.title, about.author, about.comments = html.findtext(".//title", "")[:255], "", "Made with roc-report"
    about.created = about.modified = datetime.now(UTC)
    writer.document.save(file := io.BytesIO())
    return file.getvalue()
