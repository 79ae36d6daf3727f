"""Syntax highlighting, with a lexer for MLIR, which Pygments lacks."""

from collections.abc import Container
from itertools import starmap

import pygments
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexer import RegexLexer
from pygments.lexers import _mapping, get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Punctuation, String, Text
from pygments.util import ClassNotFound

# Pygments loads the lexers that a module exports.
__all__ = ["MlirLexer"]


class MlirLexer(RegexLexer):
    name = "MLIR"
    tokens = {  # noqa: RUF012
        "root": [
            (r"//.*", Comment.Single),
            (r'"\w+\.[\w.]+"(?=\()', Name.Function),
            (r'"(\\.|[^"\\\n])*"', String),
            (r"[%^][\w$.#-]+", Name.Variable),
            (r"[@#][\w$.-]+", Name.Constant),
            (r"![\w$.]+", Keyword.Type),
            (r"((\d+|[?*])x)+(?=[a-z!])", Number),
            (r"0x[\dA-F]+|-?\d+(\.\d*)?([eE][-+]?\d+)?", Number),
            (r"([su]?i\d+|[bt]?f\d+\w*|index|none)\b(?!\.)", Keyword.Type),
            (r"(tensor|memref|vector|complex|tuple)(?=<)", Keyword.Type),
            (r"(true|false|dense|dense_resource|array|affine_map|affine_set)\b", Keyword),
            (r"[a-zA-Z_]\w*\.[\w.]+|(module|return|call)\b", Name.Function),
            (r"\w+|\s+", Text),
            (r".", Punctuation),
        ]
    }


# This serves the fences of hand-written pages too.
_mapping.LEXERS["MlirLexer"] = (__name__, MlirLexer.name, ("mlir",), (), ())


def highlight(code: str, language: str, marked: Container[int] = ()) -> Markup:
    """A code block with an element for each line; `marked` counts lines from 0."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    html = pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))

    def wrap(index: int, line: str) -> str:
        classes = "rw-line rw-marked" if index in marked else "rw-line"
        indent = len(line) - len(line.lstrip(" "))
        return f'<span class="{classes}" style="--indent: {indent}">{line}</span>'

    lines = "\n".join(starmap(wrap, enumerate(html.removesuffix("\n").split("\n"))))
    return Markup(f'<div class="highlight"><pre><code>{lines}</code></pre></div>')
