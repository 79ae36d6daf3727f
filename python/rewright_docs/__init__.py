"""Builds a documentation site from the catalogs that rewright-tblgen writes.

`catalog` reads the records, `examples` runs them, `op_index` relates ops to passes, `reference`
fills the templates, and `site` hands those pages and the hand-written ones to MkDocs.
"""


class DocsError(Exception):
    """A fault in the input, with a message that names its place."""
