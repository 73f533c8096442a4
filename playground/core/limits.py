"""Limits of size and time for runs and setups. docs/limits.md explains them."""

MOST_TOOLS = 256
MOST_ROUNDS = 200
MOST_MOCK_CASES = 200
MOST_ACTIVE_RUNS = 250
# Imports, exports, copies and the like, going or waiting: see apps/heavy.
LARGE_JOBS_AT_ONCE = 2
MOST_JOBS_OF_ONE_PERSON = 50
MOST_JOBS = 400
MESSAGE_CHARACTERS = 1_000_000
RESULT_CHARACTERS = 1_000_000
PYTHON_CHARACTERS = 200_000
PLAYED_CHARACTERS = 20_000
UPLOAD_BYTES = 16 * 2**20
SESSION_FILE_BYTES = 2**30
# What a file's pieces may spell: one text, and all but its requests together.
UNPACKED_TEXT_BYTES = 256 * 2**20
UNPACKED_FILE_BYTES = 4 * 2**30
# What one person may store, by role.
STORAGE_MB = {"member": 2000, "learner": 200}
REPLY_BYTES = 64 * 2**20
# Whitespace in a row, in JSON output or arguments.
WHITESPACE_RUN = 500

CONNECT_SECONDS = 10
SILENCE_SECONDS = 300
ROUND_SECONDS = 3600
HTTP_TOOL_SECONDS = 20
PYTHON_SECONDS = 2
PYTHON_MEMORY_BYTES = 64 * 2**20
