"""Running command-line tools on text."""

import subprocess


class ToolError(Exception):
    """A tool failed; the message holds what it printed."""


def run_tool(command, text, env=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=env)
    if done.returncode != 0:
        raise ToolError(f"{command[0]} exited with {done.returncode}:\n{done.stderr[:4000]}")
    return done.stdout


def rewright_opt(module, *flags):
    return run_tool(["rewright-opt", *flags], module)


def mlir_opt(module, *flags):
    return run_tool(["mlir-opt", *flags], module)
