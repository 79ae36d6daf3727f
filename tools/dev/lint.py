"""Run clang-format, clang-tidy, ruff and mypy on the project, or on the given files."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build")
PASSED = BUILD / "tidy-passed"


def run(*command: str | Path) -> bool:
    return subprocess.call(command) == 0


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def generate_headers(records: Path) -> list[str]:
    """The compiler flags for a test's source, which only `--load` compiles."""
    folder = BUILD / "tidy-headers" / records.stem
    output(BUILD / "bin/rewright-tblgen", "--plugin", "-o", folder, records)
    mlir = output("llvm-config-22", "--includedir").strip()
    return ["--", "-std=c++20", "-Iinclude", f"-I{folder}/include", f"-isystem{mlir}"]


def tidy(source: Path, entry: dict[str, str] | None) -> bool:
    """Check one file, unless it passed with the same command and the same project headers."""
    digest = hashlib.sha256(Path(".clang-tidy").read_bytes() + source.read_bytes())
    if entry:
        digest.update(entry["command"].encode())
        command = shlex.split(entry["command"])
        listing = output("ninja", "-C", BUILD, "-t", "deps", command[command.index("-o") + 1])
        for line in sorted(listing.splitlines()[1:]):
            header = (BUILD / line.strip()).resolve()
            if header.is_file() and header.is_relative_to(Path.cwd()):
                digest.update(header.read_bytes())
    stamp = PASSED / digest.hexdigest()
    if stamp.exists():
        return True
    flags = [] if entry else generate_headers(source.with_suffix(".td"))
    result = subprocess.run(
        ["clang-tidy-22", "--quiet", "-p", BUILD, source, *flags], capture_output=True, text=True
    )
    if result.returncode:
        print(result.stdout + result.stderr)
        return False
    if entry:
        stamp.touch()
    return True


def tidy_all(sources: list[Path]) -> bool:
    database = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {Path(entry["file"]): entry for entry in database}
    PASSED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        results = list(pool.map(lambda path: tidy(path, entries.get(path.resolve())), sources))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat, and apply ruff's fixes")
    parser.add_argument("paths", nargs="*")
    args = parser.parse_args()
    listing = output("git", "ls-files", "-z", "-co", "--exclude-standard", "--", *args.paths)
    files = [Path(name) for name in listing.split("\0") if Path(name).is_file()]
    cpp = [path for path in files if path.suffix in (".cpp", ".h")]
    python = [path for path in files if path.suffix == ".py"]
    typed = [path for path in python if path.parts[0] != "test"]
    module = [sys.executable, "-m"]

    results = {}
    if python:
        fix = ["--fix"] if args.fix else []
        results["ruff check"] = run(*module, "ruff", "check", "-q", *fix, *python)
        check = [] if args.fix else ["--check"]
        results["ruff format"] = run(*module, "ruff", "format", "-q", *check, *python)
    if typed:
        results["mypy"] = run(*module, "mypy", "--no-error-summary", *typed)
    if cpp:
        mode = ["-i"] if args.fix else ["--dry-run", "--Werror"]
        results["clang-format"] = run("clang-format-22", *mode, *cpp)
        results["clang-tidy"] = tidy_all([path for path in cpp if path.suffix == ".cpp"])
    for name, passed in results.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
