"""The author's Markdown as HTML, with no raw HTML and no images."""

from markupsafe import Markup

TOP_HEADING = 3
"""A note lies within a section, whose heading is of level 2."""


def note_html(markdown: str) -> Markup:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(markdown)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    highest = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - highest + TOP_HEADING, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
