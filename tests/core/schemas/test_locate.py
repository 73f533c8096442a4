import pytest

from playground.core.schemas.locate import spans

TEXT = '{\r\n "😀": "}\\"",\r\n "a/b": {"\\u00e9": [1, {"c": null}, ""]},\r\n "": true}'


@pytest.mark.parametrize(
    ("at", "marked", "line"),
    [
        ("", "{", 1),
        ("/😀", '"😀": "}\\""', 2),
        ("/a~1b", '"a/b"', 3),
        ("/a~1b/é/0", "1", 3),
        ("/a~1b/é/1/c", '"c": null', 3),
        ("/a~1b/é/2", '""', 3),
        ("/a~1b/é/9/missing", '"\\u00e9"', 3),
        ("/", '"": true', 4),
    ],
)
def test_a_pointer_is_marked_at_its_text(at, marked, line):
    span = spans(TEXT, [at])[at]
    assert (TEXT[span.start : span.end], span.line) == (marked, line)
