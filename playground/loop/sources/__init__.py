"""What answers a call: a mock, a Python function or an HTTP request."""
