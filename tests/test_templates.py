"""The formatter and the loader move whitespace. These are the places where that would show."""

import re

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
