"""Check a custom tool's grammar. Findings point at /syntax or /definition, and name the line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.core.findings import ApiRefusal, Finding
from playground.core.phrases import Phrase, _
from playground.core.schemas.patterns import LONGEST_PATTERN, features_of

LONGEST_GRAMMAR = 200_000
MOST_FINDINGS = 20
MOST_COMPILED_PATTERNS = 200

_COUNT = re.compile(r"(?<![\\pPxuU])\{\d+,?\d*\}")
_TOKEN = re.compile(
    r"(?P<space>[ \t\r\ufeff]+|(?://|#)[^\n]*)|(?P<newline>\n)"
    r'|(?P<string>"(?:[^"\\\n]|\\.)*+"i?)|(?P<regex>/(?:[^/\\\n]|\\.)++/[imslux]*)'
    r"|(?P<directive>%\w+)|(?P<name>[A-Za-z_][\w-]*(?<!-))|(?P<number>-?\d+)"
    r"|(?P<mark>->|\.\.|[:|()\[\]{}?*+~.,!])|(?P<stray>[\"/][^\n]*|.)"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

_Problem = tuple[int, Phrase]


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    line: int


def check_grammar(syntax: str, definition: str) -> list[Finding]:
    if syntax not in ("lark", "regex"):
        message = _('The syntax of a grammar is "lark" or "regex".')
        refusal = ApiRefusal(f"Invalid value: '{syntax}'. Supported values are: 'lark' and 'regex'.")
        return [Finding("error", "/syntax", message, "grammar-syntax", refusal=refusal)]
    if not definition.strip():
        problems = [(1, _("The grammar is empty."))]
    elif len(definition) > LONGEST_GRAMMAR:
        message = _("The grammar has over %(most)s characters, so it was not checked.", most=LONGEST_GRAMMAR)
        return [Finding("warning", "/definition", message, "grammar-unchecked")]
    else:
        problems = list(_Lark(definition).problems() if syntax == "lark" else _whole_regex(definition))
    return [
        Finding(
            "error",
            "/definition",
            _("Line %(line)s: %(cause)s", line=line, cause=cause),
            "grammar-invalid",
            refusal=ApiRefusal(f"Invalid {syntax} grammar at line {line}."),
        )
        for line, cause in sorted(problems, key=lambda problem: problem[0])[:MOST_FINDINGS]
    ]


def _whole_regex(definition: str) -> Iterator[_Problem]:
    if "\n" in definition.strip():
        yield 2, _("A regex grammar is one line. Write a line break as \\n.")
    elif cause := _regex_fault(definition, compile_it=True):
        yield 1, cause


def _regex_fault(pattern: str, compile_it: bool) -> Phrase | None:
    # Late, since it is a tenth of a worker process's memory.
    import jsonschema_rs

    rust_dialect = jsonschema_rs.RegexOptions(size_limit=2_000_000, syntax="engine")
    features = features_of(pattern)
    if "lookaround" in features:
        return _("Grammars cannot look ahead or behind, as (?=…) and (?!…) do.")
    if "lazy" in features:
        return _("Grammars have no lazy quantifiers such as *? and +?.")
    if "backreference" in features:
        return _("Grammars have no backreferences.")
    if compile_it and len(pattern) <= LONGEST_PATTERN:
        try:
            # Only the syntax is in question, and large counts would hit our own size limit.
            small = _COUNT.sub("{1}", pattern)
            jsonschema_rs.Draft202012Validator({"pattern": small}, pattern_options=rust_dialect)
        except ValueError:
            return _("This is not a regular expression in Rust's dialect. Check its brackets and escapes.")
    return None


class _Lark:
    def __init__(self, definition: str) -> None:
        self._statements: list[list[_Token]] = []
        self._defined: set[str] = set()
        self._used: dict[str, int] = {}
        self._patterns = 0
        line, starts_line = 1, True
        for found in _TOKEN.finditer(definition):
            if found.lastgroup == "newline":
                line, starts_line = line + 1, True
            elif found.lastgroup != "space":
                if starts_line and (found[0] != "|" or not self._statements):
                    self._statements.append([])
                self._statements[-1].append(_Token(found.lastgroup or "", found[0], line))
                starts_line = False

    def problems(self) -> Iterator[_Problem]:
        for tokens in self._statements:
            if cause := self._directive(tokens) if tokens[0].kind == "directive" else self._head(tokens):
                yield tokens[0].line, cause
            elif tokens[0].text != "%import":
                texts = [token.text for token in tokens]
                is_rule = tokens[0].kind != "directive"
                body = tokens[texts.index(":") + 1 :] if is_rule else tokens[1:]
                yield from self._body(body, in_terminal=is_rule and texts[0].isupper())
        if "start" not in self._defined:
            yield 1, _('The grammar needs a rule named "start".')
        for name, line in self._used.items():
            if name not in self._defined:
                yield line, _('"%(name)s" is used but not defined.', name=name)

    def _directive(self, tokens: list[_Token]) -> Phrase | None:
        names = [token.text for token in tokens if token.kind == "name"]
        if tokens[0].text == "%ignore":
            return None
        self._defined.update(names[-1:] if "->" in (token.text for token in tokens) else names)
        if tokens[0].text != "%import":
            return _("%(directive)s is not supported.", directive=tokens[0].text)
        if len(names) < 2 or tokens[1].text != "common":
            return _('Only imports from "common" are supported, such as common.NUMBER.')
        return None

    def _head(self, tokens: list[_Token]) -> Phrase | None:
        head = [token for token in tokens[:4] if token.text not in "?!"]
        if len(head) < 2 or head[0].kind != "name" or head[1].text not in (":", ".", "{"):
            return _('Expected a rule such as name: "text". A continued line starts with |.')
        name = head[0].text
        if name in self._defined:
            return _('"%(name)s" is defined twice.', name=name)
        self._defined.add(name)
        if head[1].text == ".":
            return _("Priorities such as NAME.2 are not supported.")
        return _("Templates such as name{x} are not supported.") if head[1].text == "{" else None

    def _body(self, tokens: list[_Token], in_terminal: bool) -> Iterator[_Problem]:
        opened: list[_Token] = []
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.kind == "name" and not (before and before.text == "->"):
                self._used.setdefault(token.text, token.line)
                if in_terminal and token.text.islower():
                    yield token.line, _('A terminal cannot use the rule "%(name)s".', name=token.text)
            elif token.kind == "regex":
                self._patterns += 1
                pattern = token.text[1 : token.text.rindex("/")]
                if cause := _regex_fault(pattern, self._patterns <= MOST_COMPILED_PATTERNS):
                    yield token.line, cause
            elif token.text in _CLOSERS:
                opened.append(token)
            elif opened and token.text == _CLOSERS[opened[-1].text]:
                opened.pop()
            elif token.kind == "stray" and token.text[0] in '"/':
                opened = [token]
                break
            elif token.kind in ("stray", "directive") or token.text in (")", "]", "}", ":"):
                yield token.line, _("%(text)s is not expected here.", text=token.text)
                return
        if opened:
            yield opened[-1].line, _("%(text)s is never closed.", text=opened[-1].text[0])
