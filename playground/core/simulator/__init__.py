"""A deterministic, rule-based server for both formats. It is not a model."""
