"""Records' text as HTML.

It is rendered here and never reaches MkDocs' Markdown, which lets raw HTML through.
"""

import posixpath
from collections.abc import Callable
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from .highlight import highlight


def is_page_link(target: str) -> bool:
    return ":" not in target and target.partition("#")[0].endswith(".md")


class DescriptionMarkdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False})
        # Backslashes and ampersands mean themselves, as they do in --help.
        self.enable("table").disable(["escape", "entity"])

    def validateLink(self, url: str) -> bool:
        """What is refused stays text: `javascript:` as well as `table[i](x)`."""
        return is_page_link(url) or url.startswith(("https://", "http://", "mailto:", "#"))


DESCRIPTION = DescriptionMarkdown()
SUMMARY = MarkdownIt("zero").enable("backticks")


def render_summary(text: str) -> Markup:
    """Plain text with code spans."""
    return Markup(SUMMARY.renderInline(text))


def resolve_links(tokens: list[Token], page: str, exists: Callable[[str], bool]) -> None:
    """Points links to pages at their HTML. Of an image or a link to no page, the label is left."""
    is_dead = False
    for token in tokens:
        if token.type == "image":
            # It would be fetched from elsewhere.
            token.type = "text"
        elif token.type == "link_close":
            token.hidden, is_dead = is_dead, False
        elif token.type == "link_open" and is_page_link(target := str(token.attrs["href"])):
            url = urlsplit(target)
            is_dead = not exists(posixpath.normpath(posixpath.join(page, "..", url.path)))
            token.hidden = is_dead
            token.attrs["href"] = url._replace(path=url.path.removesuffix("md") + "html").geturl()


def render_description(text: str, page: str, exists: Callable[[str], bool]) -> Markup:
    """Markdown for the page at `page`. `exists` is asked about each page that it links to."""
    tokens = DESCRIPTION.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # Below the headings of the page itself.
            token.tag = "h4"
        elif token.type in ("fence", "code_block"):
            token.type = "html_block"
            token.content = str(highlight(token.content, token.info.strip().partition(" ")[0]))
        elif token.children:
            resolve_links(token.children, page, exists)
    return Markup(DESCRIPTION.renderer.render(tokens, DESCRIPTION.options, {}))
