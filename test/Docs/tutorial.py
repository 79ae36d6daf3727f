# RUN: %pytest %s
"""Follows docs/tutorial.md: writes its files, runs its commands, compares their output."""

import re
import subprocess
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def test_tutorial(tmp_path):
    commands = 0
    for language, name, text in BLOCK.findall(TUTORIAL.read_text()):
        if name:
            (tmp_path / name).write_text(text)
            continue
        assert language == "console"
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, expected = step.partition("\n")
            done = subprocess.run(
                f"{command} 2>&1", shell=True, cwd=tmp_path, stdout=subprocess.PIPE, text=True
            )
            # "..." stands for any text.
            pattern = ".*".join(map(re.escape, expected.strip().split("...")))
            assert re.fullmatch(pattern, done.stdout.strip(), re.DOTALL), (
                command + "\n" + done.stdout
            )
            assert (done.returncode != 0) == ("error:" in expected), command
            commands += 1
    assert commands == TUTORIAL.read_text().count("\n$ ")
