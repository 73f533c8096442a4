"""Finding, comparing, copying and filing sessions."""
