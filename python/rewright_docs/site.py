"""Hands the generated and the hand-written pages to MkDocs."""

import logging
import re
import tempfile
from html import escape, unescape
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents

from . import DocsError, reference
from .manual import adopt_readme, order_pages, read_page

PACKAGE = Path(__file__).parent
HEADING = re.compile(r'<h([23]) id="([^"]*)">(.*?)<a class="headerlink"')
TABLE_CELL = re.compile(r"<td\b.*?</td>")
#: A flag as a code span, or a place where it must not become a link.
FLAG = re.compile(r"<(a|pre|h\d)\b.*?</\1>|<code>--([\w.-]+)</code>", re.DOTALL)


def table_of_contents(html: str) -> TableOfContents:
    sections: list[AnchorLink] = []
    for level, anchor, title in HEADING.findall(html):
        siblings = sections[-1].children if level == "3" and sections else sections
        siblings.append(AnchorLink(title, anchor, int(level)))
    return TableOfContents(sections)


class ReferencePlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    def __init__(self, generated: reference.Reference, readme: str | None) -> None:
        self.generated = generated
        self.readme = readme

    def on_config(self, config: MkDocsConfig) -> None:
        # In place of the script from a CDN that the offline plug-in has asked for.
        config.extra["polyfills"] = ["assets/search.js"]

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        def add(path: str, content: str) -> File:
            if path in files.src_uris:
                raise DocsError(f"{Path(config.docs_dir, path)} has the name of a generated file")
            files.append(file := File.generated(config, path, content=content))
            return file

        written = {file.src_uri: file for file in files.documentation_pages()}
        home = written.pop("index.md", None) or written.pop("README.md", None)
        text = read_page(Path(config.docs_dir, home.src_uri)) if home else self.readme or ""
        home = home or add("index.md", text)
        for path in self.generated.pages:
            add(path, "")
        if not text:
            self.generated.pages[home.src_uri] = reference.Page("home.html", {})
        manual = order_pages(list(written), text)
        sections = [{"Manual": manual}] if manual else []
        config.nav = [{"Home": home.src_uri}, *sections, *self.generated.navigation]

        worker = next(file for file in files if re.search(r"workers/search.*js$", file.src_uri))
        script = reference.TEMPLATES.get_template("search.js")
        add("assets/search.js", script.render(worker=worker.content_string))
        add("assets/reference.css", read_page(PACKAGE / "assets" / "reference.css"))

    def on_page_content(
        self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        path = page.file.src_uri
        if path in self.generated.pages:
            html = self.generated.render(path, files.src_uris)
            page.meta = self.generated.pages[path].meta
            page.toc = table_of_contents(html)
            page.present_anchor_ids = {unescape(name) for name in re.findall(r' id="(.*?)"', html)}
        else:
            # Forges need a bar escaped in a table even within code, and then drop the backslash.
            html = TABLE_CELL.sub(lambda cell: cell[0].replace("\\|", "|"), html)

        def link_flag(match: re.Match[str]) -> str:
            record = self.generated.catalog.find(match[2] or "")
            if not record or (target := self.generated.catalog.locate(record)) == path:
                return match[0]
            return f'<a href="{escape(reference.link(target, path))}">{match[0]}</a>'

        return FLAG.sub(link_flag, html)


def build_site(title: str, generated: reference.Reference, pages: Path | None, out: Path) -> None:
    """Builds strictly: a link to a missing page or anchor is an error."""
    if pages and not pages.is_dir():
        raise DocsError(f"the folder of pages, {pages}, does not exist")
    logging.basicConfig(format="error: %(message)s", level=logging.WARNING)
    with tempfile.TemporaryDirectory() as empty:
        try:
            config = load_config(
                str(PACKAGE / "mkdocs.yml"),
                site_name=escape(title),
                docs_dir=str(pages.absolute()) if pages else empty,
                site_dir=str(out.absolute()),
            )
            readme = adopt_readme(pages.absolute()) if pages else None
            config.plugins["reference"] = ReferencePlugin(generated, readme)
            build(config)
        except MkDocsException as error:
            raise DocsError(f"cannot build the site: {error.message.strip()}") from error
