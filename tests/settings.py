"""The real settings, with a data folder that lasts as long as the tests."""

import atexit
import os
import shutil
import tempfile

from playground.config import folder

# No test may reach the developer's own data, or spend their key.
for name in list(os.environ):
    if name.startswith(("OPENAI_", "PLAYGROUND_")) and not name.startswith("PLAYGROUND_TEST_"):
        del os.environ[name]
_scratch = tempfile.mkdtemp(prefix="playground-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["PLAYGROUND_DATA_DIR"] = f"{_scratch}/data"
folder.prepare()

from playground.config.settings import *  # noqa: E402, F403

# The real hasher is slow on purpose.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
