import pytest

from playground.apps.lessons.patterns import matches


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ({"a": 1}, {"a": 1, "b": 2}, {"b": 1}),
        ({"a": False}, {"a": False}, {"a": 0}),
        ({"a": 1}, {"a": 1.0}, {"a": True}),
        ([{"a": 1}, {"a": 2}], [{"a": 2}, {"a": 3}, {"a": 1}], [{"a": 1}]),
        ([], [], [1]),
        (["a"], ["a"], "a"),
        ({"$contains": "snow"}, "Heavy ＳＮＯＷ", "rain"),
        ({"$contains": "雪"}, [{"text": "大雪"}], []),
        ({"a": {"$contains": "object"}}, {"a": "object"}, {}),
        ({"a": {"$present": False}}, {}, {"a": None}),
        ({"a": {"$present": False}}, {}, "not an object"),
        ({"a": {"$null": True}}, {"a": None}, {}),
        ({"$count": 1}, [0], "a"),
        ({"$least": 2}, [0, 0, 0], [0]),
        ({"$any": ["a", "b"]}, "b", "c"),
        ({"$all": [{"$contains": "a"}, {"$contains": "b"}]}, "ba", "a"),
        ({"a": 1, "$not": {"$contains": "z"}}, {"a": 1}, {"a": 1, "b": "z"}),
    ],
)
def test_a_pattern_tells_a_fitting_value_from_its_neighbour(pattern, fitting, other):
    assert (matches(pattern, fitting), matches(pattern, other)) == (True, False)
