# RUN: %pytest %s
"""The language servers find Rewright's includes and loaded dialects."""

import json
from pathlib import Path

from support.records import HEAD, succeed

MONEY = Path(__file__).parents[1] / "Gen/Inputs/LowerMoney.td"


def diagnose(server, path, text):
    document = {"uri": path.as_uri(), "languageId": "", "version": 1, "text": text}
    messages = [
        {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 1, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    replies = succeed(
        "rewright",
        "lsp",
        *server,
        stdin="".join(f"Content-Length: {len(b)}\r\n\r\n{b}" for b in bodies),
    )
    for reply in replies.split("Content-Length:")[1:]:
        if "publishDiagnostics" in reply:
            found = json.loads(reply[reply.index("{") :])["params"]["diagnostics"]
            return [entry["message"] for entry in found]
    raise AssertionError(replies)


def test_records(tmp_path):
    assert diagnose(["td"], tmp_path / "in.td", HEAD + 'def P : CppPass<"p1">;') == []
    assert "Nothing" in diagnose(["td"], tmp_path / "in.td", HEAD + "def P : Nothing;")[0]


def test_ir_in_a_loaded_dialect(tmp_path):
    server = ["mlir", "--load", MONEY]
    note = 'audit.note "%s" {currency = #money<currency eur>}'
    assert diagnose(server, tmp_path / "in.mlir", note % "fine") == []
    assert "says nothing" in diagnose(server, tmp_path / "in.mlir", note % "")[0]
