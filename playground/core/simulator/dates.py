"""Dates and times of day as people write them in English and Japanese."""

import re
from datetime import date, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_JAPANESE_WEEKDAYS = "月火水木金土日"
_DAYS_AHEAD = {
    "day after tomorrow": 2,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
    "yesterday": -1,
    "next week": 7,
}
_DAYS_AHEAD |= {
    "明後日": 2,
    "あさって": 2,
    "明日": 1,
    "あした": 1,
    "今日": 0,
    "本日": 0,
    "今夜": 0,
    "昨日": -1,
    "来週": 7,
}
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"

DATE = (
    r"\d{4}[-/]\d{1,2}[-/]\d{1,2}|(?:\d{4}年)?\d{1,2}月\d{1,2}日"
    rf"|\b(?:{_MONTH}\.? {_DAY}|{_DAY} (?:of )?{_MONTH})\b(?:,? \d{{4}})?"
    rf"|\b(?:(?:next|this) )?(?:{'|'.join(_WEEKDAYS)})\b|(?:[来今]週の?)?[{_JAPANESE_WEEKDAYS}]曜日?"
    f"|{'|'.join(_DAYS_AHEAD)}"
)
TIME = (
    r"T?\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m\b|Z)?|\d{1,2} ?[ap]m\b|\bnoon\b|正午"
    r"|(?:午前|午後|朝|夜)?\d{1,2}時(?!間)(?:半|\d{1,2}分)?"
)


def read_date(text: str, today: date) -> str | None:
    """Takes what DATE matched. None for a day that does not exist."""
    text = text.lower()
    if text in _DAYS_AHEAD:
        return str(today + timedelta(_DAYS_AHEAD[text]))
    for weekday, name in enumerate(_WEEKDAYS):
        if name in text or f"{_JAPANESE_WEEKDAYS[weekday]}曜" in text:
            ahead = weekday - today.weekday()
            return str(today + timedelta(ahead + 7 if "来週" in text else ahead % 7 or 7))
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if month := next((number for number, name in enumerate(_MONTHS, 1) if name in text), None):
        numbers = [*numbers[1:], month, numbers[0]]
    try:
        if len(numbers) == 3:
            return str(date(*numbers))
        return str(date(today.year + (numbers < [today.month, today.day]), *numbers))
    except (ValueError, TypeError):
        return None


def read_time(text: str) -> str | None:
    """Takes what TIME matched, and gives HH:MM."""
    text = text.lower()
    hour, minute, *_seconds = [*map(int, re.findall(r"\d+", text) or ["12"]), 30 * ("半" in text)]
    if re.search("pm|午後|夜", text):
        hour = hour % 12 + 12
    elif "am" in text:
        hour %= 12
    return f"{hour:02}:{minute:02}" if hour < 24 and minute < 60 else None
