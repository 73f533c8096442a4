import re
from html.parser import HTMLParser

import pytest
from django.template.base import Lexer, TokenType

from scripts import translations
from scripts.translations import ROOT, forms

UPDATE = "Run scripts/uv run python scripts/translations.py, and see docs/translating.md."
PLACEHOLDER = re.compile(r"%\(\w+\)[.\d]*[sdf]|%%")
# The same in every language: names of products and of the API's parts, keys, and identifiers.
NAMES = re.compile(
    r"Function Calling Playground|Chat Completions|Responses|\b(?:OpenAI|Azure|Python|Node\.js|curl|strict|null"
    r"|defs|format|pattern|Ctrl|Shift|Alt|Enter|[A-Z]{2,}|ms)\b|\S*\w[_/]\w\S*",
    re.ASCII,
)


@pytest.fixture(scope="module", params=translations.catalogue_files(), ids=lambda path: path.parents[1].name)
def path(request):
    return request.param


@pytest.fixture(scope="module")
def catalogue(path):
    return translations.load(path)


def test_every_text_in_the_source_is_translated_and_no_other(catalogue):
    wanted = translations.updated(catalogue)
    assert [message.id for message in translations.untranslated(wanted)] == [], UPDATE
    assert [old.id for old in catalogue if old.id and not wanted.get(old.id, old.context)] == [], UPDATE


def test_the_compiled_catalogue_is_current(path, catalogue):
    is_current = path.with_suffix(".mo").read_bytes() == translations.compiled(catalogue)
    assert is_current, UPDATE


def test_a_translation_has_the_placeholders_of_its_text(catalogue):
    assert [
        message.id
        for message in catalogue
        for form in forms(message.string)
        if message.id
        and form
        and set(PLACEHOLDER.findall(form)) != set(PLACEHOLDER.findall(forms(message.id)[-1]))
    ] == []


def test_every_way_of_marking_text_is_found():
    python = '_("A %(x)s" " b", x=_("C")); translation.ngettext("D", "Ds", n); pgettext("verb", "E"); _(name)'
    assert [(found.context, found.id) for found in translations.in_python(python)] == [
        (None, "A %(x)s b"),
        (None, "C"),
        (None, ("D", "Ds")),
        ("verb", "E"),
    ]
    template = """<p title="{% translate 'It is 5%' %}">Don't {% link _("B") %}
        {% blocktranslate count n=n %}One{% plural %}{{ n }} "more"{% endblocktranslate %}{{ x|default:_("D") }}"""
    assert [found.id for found in translations.in_template(template)] == [
        "It is 5%%",
        "B",
        ("One", '%(n)s "more"'),
        "D",
    ]


def test_an_f_string_cannot_be_marked():
    with pytest.raises(ValueError, match="f-string"):
        translations.in_python('_(f"Hello {name}")')


class BareText(HTMLParser):
    """Collects what a template shows or reads aloud outside translate tags and code."""

    CODE = {"code", "pre", "kbd", "script", "style"}
    SPOKEN = {"title", "alt", "placeholder", "aria-label", "hx-confirm"}

    def __init__(self, source):
        super().__init__()
        self.texts, self.in_code = [], 0
        source = re.sub(r"{% (blocktranslate|comment|verbatim)\b.*?{% end\1 %}", " ", source, flags=re.DOTALL)
        # The layout block holds class names.
        tokens = Lexer(re.sub(r"{% block layout %}.*?{% endblock %}", "", source)).tokenize()
        self.feed("".join(token.contents if token.token_type == TokenType.TEXT else " " for token in tokens))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.in_code += tag in self.CODE
        # A monospaced field's placeholder is a sample of code.
        spoken = self.SPOKEN - {"placeholder"} if "mono" in (dict(attrs).get("class") or "") else self.SPOKEN
        for name, value in attrs:
            if name in spoken:
                self.handle_data(value or "")

    def handle_endtag(self, tag):
        self.in_code -= tag in self.CODE

    def handle_data(self, data):
        if not self.in_code and re.search(r"[A-Za-z]{2}", NAMES.sub("", data)):
            self.texts.append(data.strip())


def test_bare_english_is_told_from_names_and_code():
    template = """<a title="Go back">{% translate "Back" %} <code>go on</code> tool_choice</a>{% if a %}Done{% endif %}"""
    assert BareText(template).texts == ["Go back", "Done"]


def test_no_template_has_english_outside_a_translate_tag():
    found = {
        file.relative_to(ROOT).as_posix(): texts
        for file in ROOT.glob("templates/**/*.html")
        if (texts := BareText(file.read_text(encoding="utf-8")).texts)
    }
    assert found == {}
