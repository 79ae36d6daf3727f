"""Build the documentation site of libraries of records."""

import argparse
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from . import DocsError

REQUIREMENTS = {"material": "mkdocs-material~=9.8", "markdown_it": "markdown-it-py~=4.4"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="rewright_docs", description=__doc__)
    parser.add_argument("catalogs", nargs="+", type=Path, help="each library's catalog.json")
    parser.add_argument("--title", required=True)
    parser.add_argument("--opt", required=True, type=Path, help="the tool that runs the examples")
    parser.add_argument("--share", required=True, type=Path, help="<prefix>/share/rewright")
    parser.add_argument("--pages", type=Path, help="the folder of hand-written pages")
    parser.add_argument("--output", required=True, type=Path, help="emptied first")
    args = parser.parse_args()

    if not all(find_spec(module) for module in REQUIREMENTS):
        install = shlex.join([sys.executable, "-m", "pip", "install", *REQUIREMENTS.values()])
        sys.exit(
            f"error: the docs site needs MkDocs Material and markdown-it-py:\n  {install}\n"
            "To use another Python, such as a virtual environment's, activate it or configure "
            "with -DREWRIGHT_DOCS_PYTHON=<path>."
        )

    from .catalog import Catalog
    from .examples import run_examples
    from .reference import Reference
    from .site import build_site

    try:
        catalog = Catalog(args.catalogs, args.share)
        reference = Reference(args.title, args.opt.name, catalog, run_examples(catalog, args.opt))
        build_site(args.title, reference, args.pages, args.output)
    except (DocsError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"The site is at {(args.output / 'index.html').resolve().as_uri()}")


if __name__ == "__main__":
    main()
