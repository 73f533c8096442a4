"""The views of the wire pane: twin, raw, stream, code and setup."""
