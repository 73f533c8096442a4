"""What the Simulator says. It follows the language of the message, not that of the interface."""

import re
from typing import Any

from playground.core.jsontext import as_object, as_text
from playground.core.simulator.facts import AnsweredCall
from playground.core.simulator.matching import Pick, Profile
from playground.core.simulator.reply import PlannedCall
from playground.core.simulator.words import JAPANESE_FOR, name_parts, stem, words_in, words_of_name
from playground.core.text import excerpt

MOST_LISTED = 10
LONGEST_VALUE = 600

_SENTENCES = {
    "intro": (
        "I am the Simulator, not a model: I follow simple rules and pick tools by the words of your message.",
        "私はシミュレーターで、モデルではありません。メッセージの単語から、簡単なルールでツールを選びます。",
    ),
    "no tools": (
        "This request gives me no tool to call.",
        "このリクエストには呼び出せるツールがありません。",
    ),
    "forbidden": (
        'tool_choice is "none", so I call no tool.',
        "tool_choice が none なので、ツールは呼び出しません。",
    ),
    "no fit": (
        "No tool fits this message. These words would pick one:",
        "このメッセージに合うツールはありません。次の単語で選べます。",
    ),
    "more": ("and {0} more", "ほか{0}件"),
    "for": ("{0} for {1}", "{1}の{0}"),
    "failed": ("{0} failed: {1}", "{0} は失敗しました: {1}"),
    "skipped": (
        "I did not call {0}, which needed that result.",
        "その結果が必要なため、{0} は呼び出していません。",
    ),
    "empty": ("nothing", "なし"),
    "yes": ("yes", "はい"),
    "no": ("no", "いいえ"),
    "comma": (", ", "、"),
    "stop": (".", "。"),
    "why words": ("The message says {1}, which points to {0}.", "メッセージの {1} が {0} に当てはまります。"),
    "why context": (
        "No word names a tool, but {0} suits the conversation.",
        "ツールを指す単語はありませんが、会話の流れには {0} が合います。",
    ),
    "why forced": (
        "tool_choice demands a call, so I call {0}.",
        "tool_choice が呼び出しを求めているので、{0} を呼び出します。",
    ),
    "why calls": ("Calls in this round: {0}.", "このラウンドの呼び出しは{0}件です。"),
    "why answer": (
        "The results are in, so I answer from them.",
        "結果がそろったので、それをもとに答えます。",
    ),
    "why text": (
        "There is no tool to call, so I answer in text.",
        "呼び出すツールがないので、文章で答えます。",
    ),
}
_UNITS = {"c": " °C", "celsius": " °C", "f": " °F", "fahrenheit": " °F", "percent": "%", "pct": "%"}
_UNITS |= {"kph": " km/h", "kmh": " km/h", "mph": " mph", "km": " km", "kg": " kg", "°c": " °C", "°f": " °F"}
_SELF_EXPLAINING = {
    "result",
    "value",
    "answer",
    "text",
    "message",
    "condition",
    "conditions",
    "summary",
    "sky",
}


class Voice:
    def __init__(self, japanese: bool) -> None:
        self._japanese = japanese

    def say(self, sentence: str, *values: object) -> str:
        return _SENTENCES[sentence][self._japanese].format(*values)

    def introduction(self, profiles: list[Profile], forbidden: bool) -> str:
        if forbidden or not profiles:
            return f"{self.say('intro')}\n\n{self.say('forbidden' if forbidden else 'no tools')}"
        lines = [f"- `{each.tool.full_name}`: {self._trigger_words(each)}" for each in profiles[:MOST_LISTED]]
        if len(profiles) > MOST_LISTED:
            lines.append(f"- {self.say('more', len(profiles) - MOST_LISTED)}")
        return f"{self.say('intro')}\n\n{self.say('no fit')}\n\n" + "\n".join(lines)

    def why(self, picks: list[Pick], calls: list[PlannedCall], forced: bool) -> str:
        reasons = []
        for name in dict.fromkeys(call.name for call in calls):
            words = [
                word.text for pick in picks if pick.profile.tool.full_name == name for word in pick.words
            ]
            quoted = self.say("comma").join(f"“{text}”" for text in list(dict.fromkeys(words))[:4])
            reasons.append(
                self.say("why words" if words else "why forced" if forced else "why context", name, quoted)
            )
        return " ".join([*reasons, self.say("why calls", len(calls))])

    def report(self, outcomes: list[AnsweredCall], skipped: list[str]) -> str:
        lines = [*map(self._line, outcomes), *(self.say("skipped", name) for name in skipped)]
        return "\n\n".join(lines)

    def _trigger_words(self, profile: Profile) -> str:
        named = [word for word in profile.name if not word.is_verb] or profile.name
        described = [word for word in words_in((profile.tool.description or "")[:200]) if word.keys]
        words = named + [word for word in described if not word.is_verb and word.is_known]
        unique = {word.keys[0]: self._term(word.text.lower()) for word in reversed(words)}
        return self.say("comma").join(
            unique[key] for key in list(dict.fromkeys(w.keys[0] for w in words))[:4]
        )

    def _term(self, name: str) -> str:
        parts = name_parts(name) or [name]
        translated = [JAPANESE_FOR.get(stem(part), "") for part in parts]
        return "".join(translated) if self._japanese and all(translated) else " ".join(parts)

    def _line(self, outcome: AnsweredCall) -> str:
        arguments = as_object(outcome.edited_arguments or outcome.arguments).values()
        given = [str(value) for value in arguments if type(value) in (str, int, float)]
        given = [text for text in given if 0 < len(text) <= 60][:4]
        name, result = outcome.call.full_name, outcome.result
        label = f"{name} ({', '.join(given)})" if given else name
        if outcome.failed:
            cause = as_object(result).get("error") or result
            cause = as_object(cause).get("message") or cause
            return self._closed(self.say("failed", label, self._phrase(cause)))
        words = words_of_name(name)
        if len(words) > 1 and words[0].is_verb and not words[0].changes:
            label = self._term(" ".join(word.text for word in words[1:]))
            label = label[:1].upper() + label[1:]
            named = [text for text in given if text in arguments]
            label = self.say("for", label, ", ".join(named[:1] or given)) if given else label
        if isinstance(result, dict):
            result = {key: value for key, value in result.items() if [value] != given[:1]} or result
        return f"{label}:{self._body(result)}"

    def _body(self, result: Any) -> str:
        fields = result if isinstance(result, dict) else {"": result}
        tables = [
            key for key, value in fields.items() if isinstance(value, list) and value and as_object(value[0])
        ]
        if not tables:
            return f" {self._closed(self._phrase(result))}"
        rest = {key: value for key, value in fields.items() if key != tables[0]}
        rows = "".join(f"\n- {row}" for row in self._entries(fields[tables[0]], 1))
        return f" {self._closed(self._phrase(rest))}{rows}" if rest else rows

    def _closed(self, text: str) -> str:
        return text if re.search(r"[.!?。！？]$", text) else text + self.say("stop")

    def _entries(self, values: list[Any], depth: int) -> list[str]:
        more = [self.say("more", len(values) - MOST_LISTED)] if len(values) > MOST_LISTED else []
        return [self._phrase(value, depth) for value in values[:MOST_LISTED]] + more

    def _phrase(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, bool):
            return self.say("yes" if value else "no")
        if value in (None, "", [], {}):
            return self.say("empty")
        if isinstance(value, list) and depth < 4:
            return self.say("comma").join(self._entries(value, depth + 1))
        if isinstance(value, dict) and depth < 4:
            text = self.say("comma").join(self._fields(value, depth))
            return f"({text})" if depth > 1 else text
        return excerpt(as_text(value).strip(), LONGEST_VALUE)

    def _fields(self, fields: dict[str, Any], depth: int) -> list[str]:
        unit = _UNITS.get(str(fields.get("unit", fields.get("units"))).lower(), "")
        measured = next((key for key in fields if unit and key.startswith("temp")), None)
        phrases = []
        for key, value in fields.items():
            if measured and key in ("unit", "units"):
                continue
            parts, suffix = name_parts(key) or [key], unit if key == measured else ""
            if len(parts) > 1 and parts[-1] in _UNITS and type(value) in (int, float):
                suffix = _UNITS[parts.pop()]
            text = self._phrase(value, depth + 2 if isinstance(value, dict) else depth + 1) + suffix
            is_plain = key in _SELF_EXPLAINING and (isinstance(value, str) or len(fields) == 1)
            phrases.append(text if is_plain else f"{self._term(' '.join(parts))} {text}")
        extra = len(phrases) - 3 * MOST_LISTED
        return phrases[: 3 * MOST_LISTED] + [self.say("more", extra)] * (extra > 0)
