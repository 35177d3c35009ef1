"""The author's Markdown as HTML, with no raw HTML and no images."""

from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

TOP_HEADING = 3
"""A note lies within a section, whose heading is of level 2."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def note_html(markdown: str) -> Markup:
    parser = _parser()
    tokens = parser.parse(markdown)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    highest = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - highest + TOP_HEADING, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
