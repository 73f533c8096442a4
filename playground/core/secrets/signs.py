"""The two signs of a secret: the name that a value stands beside, and the look of the value itself."""

import re
from functools import lru_cache
from typing import Literal

# What a name says of its value. A password is always a secret, a token mostly, and a key only sometimes.
Certainty = Literal["sure", "likely", "possible"]

MASK = "[secret]"
SHORTEST_SECRET = 8
SCHEME = r"(?i:(?:bearer|basic|token) {1,4})"
# Every name that `certainty_of` knows ends in one of these, but for an id or a version.
NAME_ENDINGS = (
    "key|token|secret|pass(?:word|wd|phrase|code)?|pwd|auth(?:orization)?|sig(?:nature)?|credentials?"
    "|app[_-]?id|jwt|bearer|hmac|cookie|code"
)

_NAMES: dict[Certainty | None, str] = {
    None: r"(page|next|continuation|sync|cursor|sort|order|group|partition|primary|foreign|row|project|issue"
    r"|cache|idempotency|public|mon|tur|hot|max|min|stop|eos|bos|pad|thought)_?(key|token|signature)",
    "sure": r"password|passwd|passphrase|secret|authorization"
    r"|(api|access|secret|private|app|auth|subscription|client|consumer|service|master|admin|account|signing"
    r"|encryption|functions)_?key|(api|access|auth|refresh|bearer|session|security|bot|private)_?token",
    "likely": r"token|signature|credentials?|app_?id|cookie"
    r"|(^|_)(auth|sig|pass|passcode|pwd|jwt|bearer|hmac)",
    "possible": r"key|^code",
}
_NAME_PATTERNS = {
    certainty: re.compile(rf"(?:{names})(_?(id|v?\d+))?$") for certainty, names in _NAMES.items()
}

# Keys that say who issued them. `is_issued_key` has the last word.
ISSUED_KEY = re.compile(
    r"(?:sk[-_]|rk_(?:live|test)_|whsec_|gsk_|xai-|hf_|r8_|pplx-|tvly-|nvapi-|npm_|glpat-|gh[pousr]_"
    r"|github_pat_|xox[a-z]-|xapp-|ya29\.|shpat_|ntn_)[A-Za-z0-9_-]{12,}"
    r"|AIza[A-Za-z0-9_-]{16,}(?![A-Za-z0-9_+/-])|A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9+/])"
    r"|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}"
    r"|eyJ[A-Za-z0-9_-]{8,2000}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}"
)
_UNMISTAKABLE = re.compile(r"sk-(proj|ant|or|svcacct|admin)-|[sr]k_(live|test)_|xox|gh[pousr]_|glpat-|AIza")
_PLACEHOLDER = re.compile(
    r"\$\{?[A-Za-z_]+\}?|\$[({].*|\$[A-Z][A-Z0-9_]*|\$env:\w+|%\w+%|%(\(\w+\))?s|.*\{[\w.\[\]'\"()]*\}.*|<.*>"
    r"|\[.*\]|.*(\.\.\.|…|\*\*\*|KEY_REMOVED).*|([A-Z]+_)+(KEY|TOKEN|SECRET|PASSWORD)"
    r"|(?i:(\w{2,4}[-_]){0,2}x{3,}|.*\byour[-_ ].*|(sk-)?(no|not)[-_](key|needed|required|used)[a-z_-]*"
    r"|ollama|lm[-_]?studio|empty|none|null|true|false|dummy|placeholder|unused|redacted|string|bearer|basic)",
    re.DOTALL,
)
_WORD = r"(?:[A-Z]?[a-z]{1,14}\d{0,2}|\d{1,4}[a-z]{0,3})"
_WORDS = re.compile(rf"{_WORD}(?:[-_./: ]{_WORD})+")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


@lru_cache(maxsize=1000)
def certainty_of(name: str) -> Certainty | None:
    words = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
    return next((certainty for certainty, names in _NAME_PATTERNS.items() if names.search(words)), None)


def names_a_credential(name: str, value: str) -> bool:
    """For a header or a variable, where even a plain `key` mostly is one."""
    certainty = certainty_of(name)
    return (name.lower() != "code" and not is_words(value)) if certainty == "possible" else bool(certainty)


def without_scheme(value: str) -> str:
    return re.sub(f"^{SCHEME}", "", value)


def is_issued_key(value: str) -> bool:
    """A product code such as sk-8891-BLUE-LARGE-2027 starts like one, but is made of words and numbers."""
    if not ISSUED_KEY.fullmatch(value) or is_placeholder(value):
        return False
    runs = re.findall(r"[A-Za-z0-9]{12,}", value)
    return bool(_UNMISTAKABLE.match(value)) or any(len(run) >= 20 or is_mixed(run) for run in runs)


def is_placeholder(value: str) -> bool:
    """It stands where a secret would: a variable, a blank to fill in, or what a server without keys takes."""
    return not value.strip() or (len(value) < 200 and bool(_PLACEHOLDER.fullmatch(value)))


def is_mixed(value: str) -> bool:
    return bool(re.search(r"[0-9]", value) and re.search(r"[A-Za-z]", value))


def is_uuid(value: str) -> bool:
    return bool(_UUID.fullmatch(value))


def is_words(value: str) -> bool:
    """As the name of a field is, such as temperature_max_24h. Words that call themselves secret are not."""
    return bool(_WORDS.fullmatch(value)) and not re.search(r"(?i)secret|key|token|pass", value)


def looks_random(value: str) -> bool:
    """Words change between letters and digits rarely."""
    changes = re.findall(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])", value)
    is_random = len(changes) >= (4 if is_mixed(value) else 7) or bool(re.fullmatch(r"[0-9a-f]{24,}", value))
    return len(value) >= 16 and is_random and not is_words(value)


def is_distinctive(value: str) -> bool:
    """Whether it can be replaced wherever it stands. A short value or a plain word is also ordinary text."""
    is_plain = re.fullmatch(r"[A-Z]?[a-z]{,12}|[a-z]{2,9}(_[a-z]{2,9}){1,2}", value)
    return len(value) >= SHORTEST_SECRET and not is_plain and not is_placeholder(value)
