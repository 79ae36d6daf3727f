"""Starts the wheel's programs. It stands outside the package so as not to load MLIR twice."""

import os
import signal
import sys


def main() -> None:
    # Not pathlib, whose import takes longer than the rest of this program.
    here, name = os.path.dirname(__file__), os.path.basename(sys.argv[0])  # noqa: PTH119, PTH120
    program = f"{here}/rewright/bin/{name}"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [program, *sys.argv[1:]])
