import json

import pytest

from playground.core.doctor.intake import examine
from playground.core.findings import accepted
from tests.core.doctor.bodies import chat

BODY = json.dumps(chat(provider={"order": ["azure"]}))


@pytest.mark.parametrize(
    "text",
    [
        f"curl ADDRESS/chat/completions -d '{BODY}'",
        f'const client = new OpenAI({{ baseURL: "ADDRESS" }});\nawait client.chat.completions.create({BODY});',
    ],
)
def test_a_providers_own_keys_are_allowed_only_at_its_address(text):
    assert accepted(examine(text.replace("ADDRESS", "https://openrouter.ai/api/v1")).findings)
    assert not accepted(examine(text.replace("ADDRESS", "https://api.openai.com/v1")).findings)
    assert not accepted(examine(text.replace("ADDRESS", "https://proxy.example.test/v1")).findings)
