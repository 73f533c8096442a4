"""The browser test does the lessons in English. The Simulator must take the Japanese wording alike."""

from dataclasses import replace

import pytest

from playground.apps.lessons.catalogue import read_catalogue
from playground.core.loop.plan import make_plan
from playground.core.simulator.deciding import plan_reply
from playground.core.wire.conversation import Call, Message, Result

LESSONS = {slug: entry.lesson for slug, entry in read_catalogue().entries.items()}


def called(setup, *items):
    request = make_plan(replace(setup, model="simulator")).request
    return [call.name for call in plan_reply(replace(request, items=items)).calls]


@pytest.mark.parametrize("slug", [slug for slug, lesson in LESSONS.items() if lesson.message])
def test_a_lessons_message_brings_the_same_calls_in_both_languages(slug):
    lesson = LESSONS[slug]
    english, japanese = (
        called(lesson.opening_setup, Message("user", text)) for text in lesson.message.values()
    )
    assert english == japanese


def test_what_the_japanese_hints_suggest_works():
    weather = LESSONS["state"].opening_setup
    assert len(called(weather, Message("user", "東京とパリとロンドンの天気は？"))) == 3
    earlier = (
        Message("user", "東京の天気を教えて"),
        Call("1", "get_weather", '{"city":"東京"}'),
        Result("1", "晴れ"),
    )
    assert called(weather, *earlier, Message("assistant", "晴れ"), Message("user", "大阪は？")) == [
        "get_weather"
    ]

    lesson = LESSONS["good-tools"]
    setup, asked = lesson.opening_setup, Message("user", lesson.message["ja"])
    assert called(setup, asked) == []
    setup.tools[0] = replace(setup.tools[0], description="ID で荷物を追跡する")
    assert called(setup, asked) == ["fn_17"]

    lesson = LESSONS["large-tool-sets"]
    assert called(lesson.opening_setup, Message("user", lesson.message["ja"])) == ["billing.get"]
    assert called(lesson.opening_setup, Message("user", "荷物 P-5120 を追跡して")) == ["track_parcel"]
