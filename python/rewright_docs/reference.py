"""The generated pages: which there are, their place in the navigation, and their HTML."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any

import jinja2
from markupsafe import Markup
from mkdocs.utils import get_relative_url

from . import DocsError
from .catalog import Catalog, Pass, page_path
from .examples import Outcome
from .highlight import highlight
from .op_index import dialect_of, index_ops
from .prose import render_description, render_summary
from .usage import FORMS, short_class

#: As MkDocs takes it: a path, or a title with a path or with further entries.
Navigation = list["str | dict[str, str | Navigation]"]

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(summary=render_summary, highlight=highlight, short_class=short_class)


@dataclass
class Page:
    template: str
    values: dict[str, Any]
    #: The front matter that Material reads.
    meta: dict[str, Any] = field(default_factory=dict)
    #: Text from elsewhere, such as MLIR's or ONNX's, links to pages that are not here.
    allows_dead_links: bool = True


def link(target: str, page: str) -> str:
    """The URL of `path.md#anchor` as seen from a page."""
    path, mark, anchor = target.partition("#")
    return get_relative_url(path.removesuffix("md") + "html", page) + mark + anchor


def by_group(passes: Iterable[Pass]) -> dict[str, list[Pass]]:
    groups = defaultdict(list)
    for record in passes:
        groups[record["group"]].append(record)
    return {name: groups[name] for name in sorted(groups, key=str.lower)}


class Reference:
    def __init__(
        self, title: str, tool: str, catalog: Catalog, outcomes: dict[str, list[Outcome]]
    ) -> None:
        self.catalog = catalog
        self.pages: dict[str, Page] = {}
        self.navigation: Navigation = []
        self._sections: dict[str, str] = {}
        ops = index_ops(catalog, outcomes)
        self._shared = {
            "title": title,
            "tool": tool,
            "catalog": catalog,
            "outcomes": outcomes,
            "ops": ops,
            "forms": FORMS,
            "sections": self._sections,
            "page_path": page_path,
            "dialect_of": dialect_of,
        }

        records = catalog.passes.values()
        self._add_passes("Passes", [record for record in records if record["kind"] != "pipeline"])
        self._add_passes(
            "Pipelines", [record for record in records if record["kind"] == "pipeline"]
        )
        dialects = [
            self._add(page_path("dialects", name), name, Page("dialect.html", {"dialect": dialect}))
            for name, dialect in sorted(catalog.dialects.items())
        ]
        self._add_section("Dialects", Page("dialects.html", {}), [*dialects])
        indexes = [
            self._add(page_path("ops", name), name, Page("dialect_ops.html", {"name": name}))
            for name in ops
        ]
        self._add_section("Ops", Page("ops.html", {}, {"search": {"exclude": True}}), [*indexes])
        self._add_upstream()

    def _add(self, path: str, title: str, page: Page) -> dict[str, str | Navigation]:
        self.pages[path] = page
        return {escape(title): path}

    def _add_section(self, title: str, overview: Page, entries: Navigation) -> None:
        if entries:
            path = self._sections[title] = f"reference/{title.lower()}.md"
            self.navigation.append({title: [self._add(path, "Overview", overview), *entries]})

    def _add_passes(self, title: str, passes: list[Pass]) -> None:
        groups = by_group(passes)
        entries: Navigation = []
        for group, records in groups.items():
            pages: Navigation = []
            for record in records:
                # Examples side by side need the room of the table of contents.
                meta = {"hide": ["toc"]}
                page = Page("pass.html", {"record": record}, meta, record["kind"] == "plain")
                pages.append(self._add(self.catalog.locate(record), record["flag"], page))
            entries += [{escape(group): pages}] if group else pages
        values = {"heading": title, "groups": groups}
        self._add_section(
            title, Page("passes.html", values, {"search": {"exclude": True}}), entries
        )

    def _add_upstream(self) -> None:
        groups = by_group(self.catalog.upstream)
        entries: Navigation = []
        for group, records in groups.items():
            values = {"group": group, "records": records}
            page = Page("upstream_group.html", values, {"search": {"boost": 0.5}})
            entries.append(self._add(page_path("upstream", group.lower()), group, page))
        meta = {"hide": ["toc"], "search": {"exclude": True}}
        overview = Page("upstream.html", {"groups": groups}, meta)
        self._add_section("Upstream", overview, entries)

    def render(self, path: str, site: Container[str]) -> str:
        """The HTML of a page's content. `site` holds the paths of all pages."""
        page = self.pages[path]

        def exists(target: str) -> bool:
            if target not in site and not page.allows_dead_links:
                raise DocsError(f"the description on {path} links to {target}, which is no page")
            return target in site

        def describe(text: str) -> Markup:
            return render_description(text, path, exists)

        return TEMPLATES.get_template(page.template).render(
            self._shared | page.values, describe=describe, link=lambda target: link(target, path)
        )
