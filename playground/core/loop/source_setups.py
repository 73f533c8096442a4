"""Each kind of result source, as it was typed. `sources/` makes them answer calls."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import Discriminator

from playground.core.loop.settings import Setting, as_they_are
from playground.core.phrases import _
from playground.core.wire.content import ContentPart

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


@dataclass
class AskSetup:
    kind: Literal["ask"] = "ask"


@dataclass
class MockCase:
    """With no argument, `equals` is all the arguments as JSON, and the result has no placeholders."""

    argument: Annotated[str, Setting(_("Argument"))] = ""
    equals: Annotated[str, Setting(_("Equals"))] = ""
    result: Annotated[str, Setting(_("Result in this case"))] = ""


@dataclass
class MockSetup:
    result: Annotated[str, Setting(_("Mock result"), posted="mock")] = ""
    format: Annotated[
        Literal["json", "text"],
        Setting(_("Format of the mock"), choices={"json": "JSON", "text": _("Text")}, posted="mock_format"),
    ] = "json"
    cases: Annotated[list[MockCase], Setting(_("Cases"))] = field(default_factory=list)
    kind: Literal["mock"] = "mock"
    # They follow `result`, and not the result of a case.
    files: tuple[ContentPart, ...] = ()

    @property
    def is_partial(self) -> bool:
        """With only its cases written, it leaves other calls to a person."""
        return self.format == "json" and not self.result.strip() and not self.files


@dataclass
class PythonSetup:
    code: Annotated[str, Setting(_("Python code"))] = ""
    # The function in the code that is the tool. Empty until that is known.
    function: Annotated[str, Setting(_("The function to call"))] = ""
    kind: Literal["python"] = "python"


@dataclass
class RemoteSetup:
    """A source that reaches the network."""

    url: Annotated[str, Setting(_("URL"), posted="http_url")] = ""
    # Names a row of secret headers. A setup never holds a secret itself.
    secret: str = field(default="", kw_only=True)
    # The names of the secret headers that stayed with its author when it was shared.
    missing_headers: list[str] = field(default_factory=list, kw_only=True)


@dataclass
class HttpSetup(RemoteSetup):
    method: Annotated[
        Method, Setting(_("Method"), choices=as_they_are(*get_args(Method)), posted="http_method")
    ] = "GET"
    body: Annotated[str, Setting(_("Body"), when=lambda http: http.method != "GET", posted="http_body")] = ""
    body_format: Annotated[
        Literal["json", "form", "text"],
        Setting(
            _("Format of the body"),
            choices={"json": "JSON", "form": _("Form"), "text": _("Text")},
            when=lambda http: http.method != "GET",
            posted="http_body_format",
        ),
    ] = "json"
    kind: Literal["http"] = "http"


@dataclass
class McpSetup(RemoteSetup):
    # What the tool is called on the server, if that differs.
    name: Annotated[str, Setting(_("Name on the server"), posted="mcp_name")] = ""
    kind: Literal["mcp"] = "mcp"


AnySource = AskSetup | MockSetup | PythonSetup | HttpSetup | McpSetup
SourceSetup = Annotated[AnySource, Discriminator("kind")]
SOURCE_KINDS: dict[str, type[AnySource]] = {
    kind.kind: kind for kind in (AskSetup, MockSetup, PythonSetup, HttpSetup, McpSetup)
}
