"""Custom tools' grammars at work: what fits one, and what does not."""
