"""Writing record files and running the tools on them."""

import subprocess

HEAD = 'include "rewright/Pass.td"\ninclude "mlir/Dialect/Arith/IR/ArithOps.td"\n'


def run(*command, stdin="", **options):
    """The finished process, with its output as text."""
    words = [str(word) for word in command]
    return subprocess.run(words, input=stdin, capture_output=True, text=True, **options)


def succeed(*command, **options):
    """The standard output of a command that must succeed."""
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fail(*command, **options):
    """The standard error of a command that must exit with status 1."""
    done = run(*command, **options)
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stderr


def marked_line(text):
    """The number of the line that ends with `// here`."""
    return next(n for n, line in enumerate(text.splitlines(), 1) if line.endswith("// here"))


def stamp_pass(value, flag="stamp", name="Stamp"):
    """A record whose pass sets the attribute `test.<flag>` to the C++ integer `value`."""
    return f"""
def {name} : CppPass<"{flag}"> {{
  let body = [{{
    op->setAttr("test.{flag}", Builder(op).getI64IntegerAttr({value}));
    return success();
  }}];
}}
"""
