import pytest

from playground.core.schemas.grammar import check_grammar

SUMS = r"""
// Sums of numbers
?start: sum
sum: term (("+" | "-") term)* -> add
   | "(" sum ")"  # grouped
term: INT | PATH | "a".."z" ~ 1..3 | N
PATH: /[a-z]+\/\w{1,900}/i
%import common.INT
%import common.NUMBER -> N
%import common (WS, WORD)
%ignore WS
"""


def test_sound_grammars_pass():
    assert check_grammar("lark", SUMS) == []
    assert check_grammar("regex", r"^(?P<day>\d{1,2})?[*?]\p{L}+\+?$") == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('A.2: "a"', "Priorities"),
        ("pair{x}: x x", "Templates"),
        ("%declare A", "%declare"),
        ("%import python.NAME", "common"),
        ("A: /a+?/", "lazy"),
        ("A: /(?<!a)b/", "behind"),
        ("A: /(a/", "Rust"),
        ("a: missing", "not defined"),
        ('a: ("b"', "( is never closed"),
        ('a: "b c', '" is never closed'),
        ("a: 'b'", "not expected"),
        ("A: start", "terminal"),
        ('start: "b"', "twice"),
        ("just words", "Expected a rule"),
    ],
)
def test_a_fault_in_a_lark_grammar_names_its_line(line, cause):
    [finding] = check_grammar("lark", f'start: "a"\r\n{line}')
    assert str(finding.message).startswith("Line 2: ")
    assert cause in str(finding.message)


@pytest.mark.parametrize(
    ("syntax", "text"),
    [("regex", "a.*?"), ("regex", "[a"), ("regex", " "), ("lark", 'a: "b"'), ("ebnf", "a")],
)
def test_other_faults_are_errors(syntax, text):
    assert [finding.severity for finding in check_grammar(syntax, text)] == ["error"]
