"""JSON schemas of tools: what they accept, and what strict mode asks of them."""
