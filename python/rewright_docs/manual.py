"""The hand-written pages."""

import re
from pathlib import Path

from . import DocsError

LINK = re.compile(r"\[([^\]\n]*)\]\(([^)\s]+)\)")


def read_page(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DocsError(f"{path} is not UTF-8: {error}") from error


def adopt_readme(folder: Path) -> str | None:
    """The README.md beside the folder of pages, as a page in that folder."""
    readme = folder.parent / "README.md"
    if not readme.is_file():
        return None

    def move(match: re.Match[str]) -> str:
        label, target = match.groups()
        inside = target.removeprefix("./").removeprefix(f"{folder.name}/")
        if inside != target.removeprefix("./"):
            return f"[{label}]({inside})" if inside else label
        # The repository's other files are not on the site.
        is_file = not target.startswith("#") and (folder.parent / target.split("#")[0]).exists()
        return label if is_file else match[0]

    return LINK.sub(move, read_page(readme))


def order_pages(paths: list[str], home: str) -> list[str]:
    """The pages in the order of the home page's last links to them, then the others by name.

    A table of contents at its end thus counts for more than a mention on the way.
    """
    targets = (target.partition("#")[0].removeprefix("./") for _, target in LINK.findall(home))
    places = {target: place for place, target in enumerate(targets)}
    return sorted(paths, key=lambda path: (path not in places, places.get(path, 0), path))
