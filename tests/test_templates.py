"""What the formatter and the loader could break by moving whitespace, and which template may use which."""

import re
import tomllib

from tests.server import ROOT

SOURCES = {file: file.read_text(encoding="utf-8") for file in ROOT.glob("templates/**/*.html")}


def files_with(pattern):
    return [file.relative_to(ROOT).as_posix() for file, text in SOURCES.items() if re.search(pattern, text)]


def test_an_element_that_keeps_whitespace_holds_none_of_the_templates():
    found = files_with(r'class="(?:[\w-]+ )*plain[ "][^>]*>[^<]*\n')
    assert found == [], 'Put the text in a <span class="plain">, which the formatter leaves on one line.'


def test_a_text_to_translate_does_not_depend_on_its_indentation():
    found = files_with(r"{% blocktranslate (?![^%]*trimmed)(?:(?!{% endblocktranslate).)*\n")
    assert found == [], "A blocktranslate of several lines needs `trimmed`."


def test_no_line_is_too_long_to_read():
    assert files_with(r"(?m)^.{201}") == [], "The formatter keeps a textarea or a pre on one line."


def test_templates_include_others_in_the_direction_that_imports_go():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    layers = next(each["layers"] for each in contracts if each.get("containers") == ["playground.apps"])
    depth = {app: index for index, layer in enumerate(layers) for app in layer.split(" | ")}
    uses = {
        (app, used)
        for app in depth
        for path in (ROOT / "templates" / app).rglob("*.html")
        for used in re.findall(r'{% (?:include|extends) "(\w+)/', path.read_text("utf-8"))
    }
    assert ("lessons", "workbench") in uses
    assert [(app, used) for app, used in uses if depth[used] < depth[app]] == []
