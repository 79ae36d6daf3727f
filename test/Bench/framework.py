# RUN: %pytest %s
"""The benchmark framework reads figures rightly and survives a tool that fails."""

import sys

import pytest

from tools.bench import Case, Failure, cached_input, compare, format_mean, inputs, measure
from tools.bench.timing import pass_seconds


def timer(name, seconds, share, indent=""):
    return f'{indent}{{"wall": {{"duration": {seconds}, "percentage": {share}}}, "name": "{name}"\n'


@pytest.mark.parametrize(("total", "expected"), [(0.01, 0.00014), (10, 0.0001)])
def test_pass_time_takes_the_finer_figure_of_top_level_passes(total, expected):
    report = timer("Parser", 0.009, 90) + timer("Pipeline", 0.0001, 1.4)
    report += timer("Nested", 0.0001, 1.4, "  ") + timer("Total", total, 100)
    assert pass_seconds(report) == pytest.approx(expected)


def test_memory_is_the_commands_own():
    ballast = b"x" * 2**26
    small, large = measure([["true"], [sys.executable, "-Sc", "b'x' * 2**25"]], budget=0)
    assert small.peak_bytes < 2**25 < large.peak_bytes < len(ballast)


def test_failures_are_told_apart():
    fails = ["sh", "-c", "echo 'f:1: error: no' >&2; exit 1"]
    assert measure([fails, ["sh", "-c", "kill -SEGV $$"]]) == [
        Failure("fails", "no"),
        Failure("crashes", "Segmentation fault"),
    ]
    assert measure([["sleep", "9"]], timeout=0.1) == [Failure("times out", "over 0.1 s")]


def test_mean_is_geometric_and_skips_missing_ratios():
    assert format_mean([2, None, 8]) == "4.00x"


def test_input_is_generated_once(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "BUILD", tmp_path)
    calls = []

    def generate(count):
        calls.append(count)
        return "x" * count

    assert [cached_input(generate, n).read_text() for n in (1, 2, 1)] == ["x", "xx", "x"]
    assert calls == [1, 2]


def test_a_failing_peer_gets_a_note_and_no_ratio(tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "REWRIGHT_OPT", "true")
    monkeypatch.setattr(compare, "MLIR_OPT", "false")
    table = compare.compare_passes("title", [Case("case", tmp_path, [])])
    assert not table.failed
    assert table.rows[0][2:4] == ["fails", "-"]
    assert table.notes == ["case: mlir-opt fails (`status 1`)."]
