"""Turns the `onnx` package's schemas and `.proto` into TableGen and C++ at build time."""
