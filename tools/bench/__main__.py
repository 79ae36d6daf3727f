"""Time Rewright beside its peers and print Markdown tables."""

import argparse
import importlib
import sys
from pathlib import Path

from tools.bench.report import describe_machine


def main() -> int:
    known = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[!_]*.py"))
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(known)}")
    names = parser.parse_args().suites or known
    for name in names:
        if name not in known:
            parser.error(f"there is no suite '{name}'; choose from: {', '.join(known)}")

    print(describe_machine(), flush=True)
    failed = False
    for name in names:
        suite = importlib.import_module(f"tools.bench.suites.{name}")
        print(f"\n## {name}\n\n{(suite.__doc__ or '').strip()}", flush=True)
        for table in suite.run():
            print(f"\n{table.markdown()}", flush=True)
            failed |= table.failed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
