"""Run lit on the build and end with the line `N passed, N failed`."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

BUILD = Path("build")
EXAMPLES = sorted({str(test.parent) for test in BUILD.glob("lib/*.gen/examples/*.test")})


def main() -> int:
    # lit finds its configuration from the build tree's mirror of a test's path.
    arguments = [
        str(BUILD / word) if word.startswith("test") else word
        for word in sys.argv[1:]
        if word != "examples"
    ] + (EXAMPLES if "examples" in sys.argv else [])
    if arguments == sys.argv[1:]:
        arguments += [str(BUILD / "test"), *EXAMPLES]
    report = BUILD / "test" / "report.json"
    report.unlink(missing_ok=True)
    opt = f"-Dopt={BUILD.resolve() / 'bin' / 'rewright-opt'}"
    status = subprocess.call([BUILD / "test" / "lit", "-sv", opt, "-o", report, *arguments])
    if not report.exists():
        return status or 1
    codes = Counter(test["code"] for test in json.loads(report.read_text())["tests"])
    passed = codes.pop("PASS", 0)
    skipped = sum(codes.pop(code, 0) for code in ("UNSUPPORTED", "SKIPPED"))
    codes.pop("EXCLUDED", 0)
    print(f"{passed} passed, {codes.total()} failed" + (f", {skipped} skipped" if skipped else ""))
    return status


if __name__ == "__main__":
    sys.exit(main())
