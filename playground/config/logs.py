import logging
import re

_SECRET_PATH = re.compile(r"/(enter|join|s|t)/[^/\s]+")


def without_links(record: logging.LogRecord) -> bool:
    """An error names its request's path, and a sign-in, invite or share link is a secret."""
    record.msg, record.args = _SECRET_PATH.sub(r"/\1/[secret]", record.getMessage()), None
    return True
