import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.loop.plan import make_plan
from playground.core.schemas.validation import Validator
from playground.core.simulator.deciding import plan_reply
from playground.core.starters import load_starter
from playground.core.wire.conversation import (
    Call,
    Message,
    OutputFormat,
    Request,
    Result,
    ToolChoice,
    ToolDefinition,
)
from tests.core.schemas.test_samples import schemas
from tests.core.simulator.toolbox import TOOLS, N, S, array, converse, obj, tool

WEATHER = (tool("get_weather", "Get the current weather for a city.", city=S),)
QUESTION = "What's the weather in Tokyo and Paris?"
# A message (after "|", a follow-up), and its calls: "+" joins those of a round, ">" leads to the next.
EXAMPLES = """
東京とパリの天気は？ => get_weather(東京) + get_weather(パリ)
明日の那覇と仙台の天気を教えてください => get_weather(那覇) + get_weather(仙台)
Ｗｅａｔｈｅｒ　ｉｎ　Ｏｓｌｏ => get_weather(Oslo)
weather in lomé and new york in celsius => get_weather(lomé, celsius) + get_weather(new york, celsius)
Is it raining in San Francisco, CA? => get_weather(San Francisco, CA)
Do I need an umbrella in Rio de Janeiro today? => get_weather(Rio de Janeiro)
What's the weather in Tokyo? What about Paris? => get_weather(Tokyo) + get_weather(Paris)
weather in Tokyo in celsius|And Osaka? => get_weather(Osaka, celsius)
東京の天気は？|大阪は？ => get_weather(大阪)
weather in Tokyo|What time is it there? => get_time(Asia/Tokyo)
Give me the 30 day forecast for Lisbon => get_forecast(Lisbon, 14)
What's the weather in Oslo and the time in Paris? => get_weather(Oslo) + get_time(Europe/Paris)
ニューヨークは今何時？ => get_time(America/New_York)
What is (12 + 30) * 2? => calculate((12 + 30) * 2)
123かける456は？ => calculate(123*456)
Search the web for best pizza in Naples => web_search(best pizza in Naples)
Who won the 2022 World Cup? => web_search(Who won the 2022 World Cup?)
量子コンピュータについて検索して => web_search(量子コンピュータ)
Email bob@example.com about the launch saying all is well => send_email(bob@example.com, launch, all is well)
Show the orders of ann@example.com => get_customer(ann@example.com) > list_orders(cus_42)
Where is my order A-1234? => get_order(A-1234)
Cancel my order A-7 because it is late => cancel_order(A-7, it is late)
注文12345をキャンセルして => cancel_order(12345)
Convert 100 USD to EUR and JPY => convert_currency(100, USD, EUR) + convert_currency(100, USD, JPY)
100ドルを円に換算して => convert_currency(100, USD, JPY)
Translate "good morning" into French => translate_text(good morning, French)
What's the stock price of Apple and NVDA? => get_stock_price(AAPL) + get_stock_price(NVDA)
Flights to Madrid from Berlin on March 15 for 2 people => search_flights(Berlin, Madrid, 2027-03-15, 2)
東京から札幌への3月15日のフライトを探して => search_flights(東京, 札幌, 2027-03-15, 1)
Turn off the kitchen and living room lights => set_light(kitchen, False) + set_light(living_room, False)
Remind me to call mom tomorrow at 5pm => create_reminder(call mom, 2027-03-02T17:00:00Z)
Create a high priority ticket: login page is broken => create_ticket(login page is broken, high)
Add milk, eggs and bread to my grocery list => add_groceries(['milk', 'eggs', 'bread'])
Reserve a table for four at Chez Marie at 7:30pm => reserve_table(Chez Marie, 4, 19:30)
「はい！」を英語に翻訳して => translate_text(はい！, 英語)
Set a timer for 10 minutes => set_timer(600)
山田さんの有給休暇は何日残っていますか => leave_balance(山田)
Roll 3 dice with 20 sides => roll_dice(20, 3)
"""


def written(rounds):
    def call(name, arguments):
        return f"{name}({', '.join(str(value) for value in arguments.values() if value is not None)})"

    return " > ".join(" + ".join(call(*each) for each in calls) for calls in rounds)


def plan_for(message, *later, tools=WEATHER, **settings):
    return plan_reply(Request(items=(Message("user", message), *later), tools=tools, **settings))


@pytest.mark.parametrize(
    ("messages", "calls"), [line.split(" => ") for line in EXAMPLES.strip().splitlines()]
)
def test_a_message_picks_among_thirty_tools_and_fills_the_arguments(messages, calls):
    assert written(converse(*messages.split("|"))[0]) == calls


@pytest.mark.parametrize(
    ("message", "attendees"),
    [
        ("Find a free slot tomorrow and book a meeting with Alice and Bob", ["Alice", "Bob"]),
        ("明日の空き時間を探して、田中さんと佐藤さんとの会議を予約して", ["田中", "佐藤"]),
    ],
)
def test_a_tool_waits_for_the_result_that_it_needs(message, attendees):
    (finding,), (booking,) = converse(message)[0]
    assert finding == ("find_free_slots", {"date": "2027-03-02", "duration_minutes": 30})
    assert (booking[1]["start"], booking[1]["attendees"]) == ("2027-03-02T14:00:00Z", attendees)


def from_starter(name, language, message=None):
    setup, own = load_starter(name, language)
    results = {"find_free_slots": {"slots": [{"slot_id": "slot-1030", "start": "2027-03-02T10:30"}]}}
    setup.model = "simulator"
    return written(converse(message or own, tools=make_plan(setup).request.tools, results=results)[0])


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("en", None),
        ("ja", None),
        ("ja", "cが6、aが1、bが-5の二次方程式を解いて"),
        ("ja", "ｂ＝－５，ａ＝１，ｃ＝６の二次方程式を解いて"),
        ("en", "Solve the quadratic with b=−5,c=6,a=1"),
    ],
)
def test_a_number_goes_to_the_name_that_it_is_given(language, message):
    assert from_starter("tutor", language, message) == "solve_quadratic(1, -5, 6)"


@pytest.mark.parametrize(
    ("language", "message", "minutes", "title"),
    [
        ("en", None, 30, "Design review"),
        ("ja", None, 30, "設計レビュー"),
        ("en", 'Find a free slot tomorrow and book a 45-minute meeting called "Sync".', 45, "Sync"),
        ("en", 'Book a meeting called "Sync" for 2 hours tomorrow', 120, "Sync"),
        ("ja", "明日の空き枠を探して、「定例」という1時間の会議を予約して。", 60, "定例"),
        ("ja", "明日の空き枠を探して、5人で「定例」という会議を予約して。", 30, "定例"),
    ],
)
def test_a_quantity_is_not_taken_for_an_id(language, message, minutes, title):
    expected = f"find_free_slots(2027-03-02, {minutes}) > book_meeting(slot-1030, {title})"
    assert from_starter("meeting", language, message) == expected


def test_numbers_flow_from_one_result_into_the_next_call():
    tools = (tool("add", "", a=N, b=N), tool("divide", "", a=N, b=N))
    rounds, _answer = converse("Add 2 and 6, then divide the result by 4", tools=tools, results={"add": 8})
    assert written(rounds) == "add(2, 6) > divide(8, 4)"
    tools = (tool("get_weather", "", latitude=N, longitude=N), tool("geocode", "", city=S))
    rounds, _answer = converse(
        "Weather in Bergen", tools=tools, results={"geocode": {"lat": 60.4, "lon": 5.3}}
    )
    assert written(rounds) == "geocode(Bergen) > get_weather(60.4, 5.3)"


def test_without_parallel_calls_each_round_has_one():
    rounds, answer = converse(QUESTION, parallel=False)
    assert written(rounds) == "get_weather(Tokyo) > get_weather(Paris)"
    assert (
        answer
        == "Weather for Tokyo: temperature 21 °C, sunny.\n\nWeather for Paris: temperature 21 °C, sunny."
    )


def test_the_answer_is_in_the_language_of_the_message():
    assert converse("東京の天気は？")[1].startswith("東京の天気: 気温 21 °C")
    assert converse("What is the weather in 東京?")[1].startswith("Weather for 東京")
    assert "モデルではありません" in converse("こんにちは")[1]


@pytest.mark.parametrize("message", ["Thanks!", "Tell me a joke", "Who are you?", ""])
def test_a_message_that_fits_no_tool_is_told_what_would(message):
    rounds, answer = converse("Weather in Oslo", message)
    assert rounds == []
    assert "not a model" in answer
    assert "`get_weather`: weather" in answer


def test_an_error_is_reported_and_what_depended_on_it_is_left():
    rounds, answer = converse(
        "List the orders of a@b.co", results={"get_customer": {"error": "no such customer"}}
    )
    assert written(rounds) == "get_customer(a@b.co)"
    assert "failed: no such customer" in answer
    assert "did not call list_orders" in answer


def test_a_botched_call_is_made_again_but_not_for_ever():
    def botched(number):
        return Call(f"c{number}", "get_weather", "{,}"), Result(f"c{number}", "Error: not JSON")

    assert plan_for("Weather in Oslo", *botched(1)).calls[0].arguments == '{"city":"Oslo"}'
    assert "failed" in plan_for("Weather in Oslo", *botched(1), *botched(2), *botched(3)).text


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        (ToolChoice("none"), []),
        (ToolChoice("required"), ["get_weather"]),
        (ToolChoice("named", (("function", "get_time"),)), ["get_time"]),
        (ToolChoice("auto", (("function", "roll_dice"),)), []),
        (ToolChoice("required", (("function", "roll_dice"), ("function", "get_time"))), ["get_time"]),
    ],
)
def test_tool_choice_is_obeyed_before_and_after_results(choice, names):
    done = Call("c", "get_weather", '{"city":"Oslo","unit":null}'), Result("c", "cold")
    for later in ((), done):
        plan = plan_for("Weather in Oslo", *later, tools=TOOLS, tool_choice=choice)
        assert [call.name for call in plan.calls] == names


def test_a_custom_tool_gets_free_text_that_suits_its_regex():
    free = ToolDefinition("run_python", kind="custom")
    assert plan_for("Run this python: `print(1)`", tools=(free,)).calls[0].arguments == "print(1)"
    grammar = {"type": "grammar", "syntax": "regex", "definition": r"[A-Z]-\d+"}
    bound = ToolDefinition("track", kind="custom", format=grammar)
    assert plan_for("Track A-12 for me", tools=(bound,)).calls[0].arguments == "A-12"


def test_json_output_is_filled_from_the_results():
    schema = obj(cities=array(obj(city=S, temperature=N)))
    answer = converse(QUESTION, output=OutputFormat("json_schema", {"schema": schema}))[1]
    assert json.loads(answer)["cities"] == [
        {"city": "Tokyo", "temperature": 21},
        {"city": "Paris", "temperature": 21},
    ]
    answer = converse(QUESTION, output=OutputFormat("json_object"))[1]
    assert [entry["result"]["temperature_c"] for entry in json.loads(answer)["results"]] == [21, 21]


def test_a_long_quotation_is_passed_on_whole():
    text = "All work and no play. " * 5000
    (call,) = plan_for(f'Translate "{text}" into French', tools=TOOLS).calls
    assert json.loads(call.arguments) == {"text": text, "target_language": "French"}


@given(
    st.dictionaries(
        st.sampled_from(["city", "to", "start", "id", "query", "count", "items"]), schemas, max_size=3
    ),
    st.sampled_from(EXAMPLES.splitlines()) | st.text(max_size=40),
)
def test_arguments_and_json_output_are_valid_for_any_schema_and_message(properties, message):
    schema = obj(**properties)
    forced = plan_for(
        message, tools=(ToolDefinition("act", None, schema),), tool_choice=ToolChoice("required")
    )
    answer = plan_for(message, tools=(), output=OutputFormat("json_schema", {"schema": schema}))
    assert forced.calls
    for text in [answer.text, *(call.arguments for call in forced.calls)]:
        assert Validator(schema).faults(json.loads(text)) == []
