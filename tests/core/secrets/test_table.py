"""What must go and what must stay, in live traffic, in what is shared, and in the doctor."""

import json

import pytest

from playground.core.doctor.keys import without_keys
from playground.core.secrets.finding import find, in_body, in_headers, in_url
from playground.core.secrets.masking import credentials_of, mask_text
from playground.core.secrets.redactor import Redactor

HEX = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
MIXED = "a1B2c3D4e5F6g7H8i9J0kL"
UUID = "3f2b8c1e-7a4d-4e9b-b1c6-5d8f0a2e9c47"
API = "https://api.example.test"
LIVE, SHARE, DOCTOR = "live", "share", "doctor"
ALL, SHOWN, NOWHERE = {LIVE, SHARE, DOCTOR}, {SHARE, DOCTOR}, set()

# Where it is written, how (@@ is the value), the value, and where it is hidden.
TABLE = [
    ("header", "Authorization: Bearer @@", "0123456789abcdefSECRET", ALL),
    ("header", "api-key: @@", HEX, ALL),
    ("header", "X-RapidAPI-Key: @@", "my-secret-key", ALL),
    ("header", "Cookie: theme=dark; session=@@", MIXED, ALL),
    ("header", "X-Title: @@", "WeatherBot2027", {SHARE}),
    ("header", "X-Author: @@", "Yamada.Taro2027", {SHARE}),
    ("header", "Idempotency-Key: @@", UUID, {SHARE}),
    ("header", "Authorization: Bearer @@", "ollama", NOWHERE),
    ("header", "Authorization: Bearer @@", "lm-studio", NOWHERE),
    ("header", "Authorization: Bearer @@", "sk-no-key-required", NOWHERE),
    ("header", "Authorization: Bearer @@", "$OPENAI_API_KEY", NOWHERE),
    ("header", "Accept: @@", "application/vnd.v3+json", NOWHERE),
    *(
        ("url", f"{API}/?q=1&{name}=@@#top", HEX, ALL)
        for name in ("key", "apiKey", "api%5Fkey", "appid", "X-Amz-Signature", "sig", "client_secret", "code")
    ),
    ("url", f"{API}/?password=@@", "p%40ss+w0rd%21", ALL),
    ("url", f"{API}/?token=@@", "ab12", SHOWN),
    ("url", f"{API}/?password=@@", "hunter", SHOWN),
    ("url", "https://me:@@@api.example.test/", "hunter2hunter2", ALL),
    ("url", "https://hooks.example.test/services/T0/B0/@@", MIXED, SHOWN),
    ("url", "https://n8n.example.test/webhook/@@", UUID, SHOWN),
    ("url", f"{API}/@@/sendMessage", f"bot123456:{MIXED}", SHOWN),
    ("url", f"{API}/v6/@@/latest", HEX, SHOWN),
    ("url", f"{API}/v1/@@/forecast", UUID, NOWHERE),
    ("url", f"{API}/projects/@@/items", HEX, NOWHERE),
    ("url", f"{API}/hooks/@@", "current-weather-by-city-name-v2", NOWHERE),
    ("url", f"{API}/?key=@@", "temperature_max_24h", NOWHERE),
    ("url", f"{API}/?metric_key=@@", "humidity", NOWHERE),
    ("url", f"{API}/?pageToken=@@", MIXED, NOWHERE),
    ("url", f"{API}/?code=@@", "JP", NOWHERE),
    ("url", f"{API}/?key=@@", "{{key}}", NOWHERE),
    ("body", '{"auth": {"api_key": "@@"}}', "TYPED-body-01", ALL),
    ("body", '{"password": "@@"}', "hunter", SHOWN),
    ("body", "grant_type=x&client_secret=@@", MIXED, ALL),
    ("body", '{"key": "@@"}', "temperature_max_24h", NOWHERE),
    ("body", '{"prompt_cache_key": "@@"}', HEX, NOWHERE),
    ("body", '{"api_key": "@@"}', "{{api_key}}", NOWHERE),
    *(
        ("message", "Use @@, please.", key, SHOWN)
        for key in (
            f"sk-proj-{MIXED}_x-{HEX}",
            f"sk-{HEX}",
            f"ghp_{MIXED}0123456789abcd",
            "xoxb-1234567890-1234567890-abcdefABCDEF",
            f"AIza{MIXED}-0123456789ab",
            "AKIAABCDEFGH23456789",
            f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{MIXED}",
        )
    ),
    ("message", "キーは@@です", f"sk-{MIXED}", SHOWN),
    ("message", "My API key is @@.", HEX, SHOWN),
    ("message", "My password is @@", "hunter2", SHOWN),
    ("message", 'WEATHER_KEY = "@@"', HEX, SHOWN),
    ("message", "login(password='@@')", "swordfish", SHOWN),
    ("message", 'os.environ["API_KEY"] = "@@"', "abcdefgh", SHOWN),
    ("message", "Open postgres://app:@@@db/main", "s3cr3t!pw", SHOWN),
    ("message", "Post to https://discord.example.test/api/webhooks/1/@@.", MIXED, SHOWN),
    ("message", "-----BEGIN PRIVATE KEY-----\n@@\n-----END PRIVATE KEY-----", f"{MIXED}+/{HEX}", SHOWN),
    *(
        ("message", form, MIXED, SHOWN)
        for form in (
            'os.getenv("API_KEY", "@@")',
            "os.getenv('WEATHER_KEY') or '@@'",
            'request.add_header("Authorization", "Bearer @@")',
            "process.env.API_TOKEN || '@@'",
            'API_KEY: Optional[str] = "@@"',
            'const apiKey: string = "@@"',
            'apiKey := "@@"',
            'Chat(api_key=SecretStr("@@"))',
            "vllm serve --api-key @@ --port 80",
            "APIキーは@@です",
        )
    ),
    ("message", 'get(url, auth=("admin", "@@"))', "hunter2", SHOWN),
    ("message", "I ran curl -u admin:@@ and it failed", "hunter2", SHOWN),
    ("message", "パスワード：@@", "hunter2", SHOWN),
    ("result", "<user><password>@@</password></user>", "hunter2", SHOWN),
    ("message", 'FIELDS = ("password", "@@")', "address2", NOWHERE),
    ("message", 'row.get("token", "@@")', "unknown", NOWHERE),
    ("message", "docker run -u 1000:@@ app", "1000", NOWHERE),
    ("message", "Use --password @@ instead", "--sha256", NOWHERE),
    ("result", "<Key>@@</Key>", "photos/2027/a1.jpg", NOWHERE),
    ("message", "Is @@ in stock?", "sk-8891-BLUE-LARGE-2027", NOWHERE),
    ("message", "Use @@", f"task-{HEX}", NOWHERE),
    ("message", "Call @@", "hf_hub_download_with_retries", NOWHERE),
    ("message", "Find order @@", UUID, NOWHERE),
    ("message", "See https://git.example.test/a/b/commit/@@", HEX, NOWHERE),
    ("message", "My password is @@", "wrong", NOWHERE),
    ("message", "def f(password: @@, max_tokens=100)", "str", NOWHERE),
    ("message", "OpenAI(api_key=@@)", "settings.key2", NOWHERE),
    ("message", 'OpenAI(api_key="@@")', "YOUR_API_KEY", NOWHERE),
    ("result", f"No route for {API}/?q=1&token=@@&x=2", "ab12", SHOWN),
    ("result", '{"access_token": "@@"}', MIXED, SHOWN),
    ("result", json.dumps({"body": '{"password": "@@"}'}), "p@ss/w0rd", SHOWN),
    ("result", '{"token": "@@"}', "ETH", NOWHERE),
    ("result", '{"token": "@@"}', f"0x{HEX}", NOWHERE),
    ("result", '{"next_page_token": "@@"}', MIXED, NOWHERE),
    ("result", '{"key": "@@"}', "PROJ-1234", NOWHERE),
    ("result", '{"password": "@@"}', "This field is required", NOWHERE),
]


def as_pasted(place, text):
    options = {"header": f"{API} -H '{text}'", "url": f"'{text}'", "body": f"{API} -d '{text}'"}
    return f"curl {options[place]}" if place in options else json.dumps({"input": text})


@pytest.mark.parametrize(("place", "form", "value", "hidden_in"), TABLE)
def test_secrets_go_and_data_stays(place, form, value, hidden_in):
    text = form.replace("@@", value, 1)
    headers = dict([text.split(": ", 1)]) if place == "header" else {}
    url, body = (text if place == name else "" for name in ("url", "body"))
    said = find(text, "received" if place == "result" else "typed") if place in ("message", "result") else ()
    redactor = Redactor([*in_headers(headers), *in_url(url), *in_body(body), *said])
    pasted = as_pasted(place, text)
    before = {LIVE: text, SHARE: text, DOCTOR: pasted}
    after = {
        LIVE: mask_text(text, credentials_of(headers, url, body)),
        SHARE: redactor.text(text),
        DOCTOR: without_keys(pasted),
    }
    assert {context for context in after if after[context] != before[context]} == hidden_in
    assert [context for context in hidden_in if value in after[context]] == []
    assert bool(redactor.hidden) == (SHARE in hidden_in)
    assert value not in repr(redactor.hidden)
    # However often it is quoted, the same goes and it still parses.
    assert json.loads(json.loads(redactor.text(json.dumps(json.dumps(text))))) == after[SHARE]
