"""What answers a call: a mock, a Python function, an HTTP request or an MCP server."""
