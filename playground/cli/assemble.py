"""Read captured streams or replies."""

from argparse import Namespace

from playground.cli.files import for_each, print_json, say
from playground.core.jsontext import Json, present
from playground.core.wire.assemble import assemble
from playground.core.wire.reply import Reply


def main(options: Namespace) -> int:
    def handle(name: str, text: str) -> int:
        _endpoint, reply = assemble(text.encode())
        if options.json:
            print_json(summary(reply))
        else:
            _describe(name, reply)
        return 0

    return for_each(options.files, options.json, handle)


def summary(reply: Reply) -> Json:
    calls = [
        {"id": call.call_id or None, "name": call.name, "arguments": call.arguments}
        | present(namespace=call.namespace or None)
        for call in reply.calls
    ]
    return {"text": reply.text, "calls": calls, "outcome": reply.outcome}


def why(reply: Reply) -> str:
    return " ".join(filter(None, (str(reply.cause or ""), reply.error.message if reply.error else "")))


def _describe(name: str, reply: Reply) -> None:
    say(f"{name}: {reply.outcome}. {why(reply)}".rstrip())
    for label, text in (("reasoning", reply.reasoning), ("text", reply.text), ("refusal", reply.refusal)):
        if text:
            say(f"  {label}: {text}")
    for call in reply.calls:
        say(f"  call {call.call_id or '(no id)'}: {call.full_name}({call.arguments})")
    for quirk in reply.quirks:
        say(f"  note: {quirk}")
