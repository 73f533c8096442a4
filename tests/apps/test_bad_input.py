"""Whatever is typed into a field or a link, the answer is a page or a clear refusal."""

import random
from dataclasses import fields

import pytest

from playground.core.loop.setup import Setup, Tool

JUNK = [
    *("", " ", "0", "-1", "9" * 30, "1e999", "NaN", "１２", "²", "\x00", "\u2028", "a" * 3000, "🌧" * 50),
    *(
        "{",
        "{}",
        "[]",
        "null",
        '{"a": ' * 300,
        '"\\ud83c"',
        "{{",
        "{{}}",
        "{{a.b.0}}",
        "%(x)s",
        "<b>",
        "../..",
        "\\",
    ),
    *('{"$ref": "#"}', '{"type": 7, "properties": []}', '{"tools": [{}]}', "http://", "http://[", "def f(:"),
]
FORMS = {
    "{session}save/": [
        *(field.name for field in fields(Setup)),
        "after",
        "fix",
        "get-weather.strict",
    ],
    "{session}tools/get-weather/save/": [
        *(field.name for field in fields(Tool)),
        "sample",
        "start",
        "headers",
        "rows",
        "actions",
    ],
    "{session}run/": [
        "message",
        "after",
        "again",
        "position",
        "slot",
        "edited",
        "both",
        "tab",
        "temperature",
        "extra_body",
    ],
    "{session}tools/add/": ["paste", "library", "strict"],
    "{session}rename/": ["title"],
    "/doctor/check/": ["text", "error", "endpoint", "repair", "convert"],
    "/doctor/open/": ["text"],
    "/providers/add/custom/": [
        "name",
        "base_url",
        "key",
        "headers",
        "daily_tokens",
        "offered",
        "offered_models",
    ],
    "/team/invites/": ["role", "seats", "days", "landing"],
    "/team/sites/": ["sites"],
    "/account/": ["current", "password"],
}
LINKS = {
    "{session}": ["run", "round", "view", "language", "stream"],
    "{session}wire/": ["after", "round", "view", "endpoint", "raw"],
    "/sessions/": ["q", "tool", "model", "endpoint", "outcome", "session", "start", "undo"],
    "/compare/": ["run"],
    "/sign-in/": ["next"],
}


@pytest.mark.parametrize("path", [*FORMS, *LINKS])
def test_junk_never_gives_a_server_error(owner, path):
    chance, session = random.Random(path), owner.new_session()
    owner.run(session)
    url, failures = path.format(session=session), []
    for _ in range(60):
        names = (FORMS | LINKS)[path]
        junk = {
            name: chance.choice(JUNK) for name in chance.sample(names, min(len(names), chance.randint(1, 3)))
        }
        if path in FORMS:
            response = owner.http.post(url, data={"overwrite": 1, "role": "learner", **junk})
        else:
            response = owner.http.get(url, params=junk)
        if response.status_code >= 500:
            failures.append(junk)
    assert failures == []
    assert owner.get(session).is_success
    assert owner.import_file(owner.export(session))
