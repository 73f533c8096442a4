"""Each kind of result source, as it was typed. `sources/` makes them answer calls."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal

from pydantic import Discriminator


@dataclass
class AskSetup:
    kind: Literal["ask"] = "ask"


@dataclass
class MockCase:
    argument: str = ""
    equals: str = ""
    result: str = ""


@dataclass
class MockSetup:
    result: str = ""
    format: Literal["json", "text"] = "json"
    cases: list[MockCase] = field(default_factory=list)
    _: KW_ONLY
    kind: Literal["mock"] = "mock"


@dataclass
class PythonSetup:
    code: str = ""
    # The function in the code that is the tool. Empty until that is known.
    function: str = ""
    _: KW_ONLY
    kind: Literal["python"] = "python"


@dataclass
class RemoteSetup:
    """A source that reaches the network."""

    url: str = ""
    _: KW_ONLY
    # Names a row of secret headers. A setup never holds a secret itself.
    secret: str = ""


@dataclass
class HttpSetup(RemoteSetup):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    body: str = ""
    body_format: Literal["json", "form", "text"] = "json"
    _: KW_ONLY
    kind: Literal["http"] = "http"


@dataclass
class McpSetup(RemoteSetup):
    # What the tool is called on the server, if that differs.
    name: str = ""
    _: KW_ONLY
    kind: Literal["mcp"] = "mcp"


AnySource = AskSetup | MockSetup | PythonSetup | HttpSetup | McpSetup
SourceSetup = Annotated[AnySource, Discriminator("kind")]
SOURCE_KINDS: dict[str, type[AnySource]] = {
    kind.kind: kind for kind in (AskSetup, MockSetup, PythonSetup, HttpSetup, McpSetup)
}
