"""Run, in all its forms: a new message, again, in several columns, or on from an edit."""

import json
import re
from dataclasses import replace

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.runs import actions
from playground.apps.runs.actions import Beginning
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.playing import PLAYED_CALLS
from playground.apps.runs.state import Tree
from playground.apps.web import typed, whole_number
from playground.apps.workbench.attachments import MESSAGE, Attached
from playground.apps.workbench.bench import Bench, run_id_in
from playground.apps.workbench.block_form import PREFIX, changed_by, target_in
from playground.apps.workbench.columns import errors_in, previews_for
from playground.apps.workbench.saving import run_of, session_of, tab_in
from playground.apps.workbench.views import save_form, saved
from playground.core import limits
from playground.core.findings import accepted
from playground.core.loop.directions import PlayedReply
from playground.core.loop.execution import Decision, assign
from playground.core.loop.variables import Values, as_typed, refilled, retyped, typed_message
from playground.core.phrases import InputError, _
from playground.core.wire.content import ContentPart, check_message_length, files_of
from playground.core.wire.conversation import Item, Message

# What a button adds to the form, and "Send anyway" must add again.
_VARIATIONS = ("again", "both", "position", "block", "slot", "sentence")


@require_POST
def run(request: SignedIn, session_id: int) -> HttpResponse:
    """Saves the form first, so what runs is what is on the screen."""
    post = request.POST
    session = save_form(request, session_id)
    tree = Tree(session)
    again = run_id_in(tree, post.get("again"))
    after = tree.parents[again] if again else run_id_in(tree, post.get("after"))
    attached, values = Attached(session_id, post), session.setup.variables
    if again and any(name in post for name in ("position", "block", PREFIX)):
        after, beginning = _from_block(session, post, attached)
    elif again:
        repeated = Run.objects.defer("setup_json").get(pk=again)
        beginning = Beginning(refilled(repeated.opening, values), branched_from=again)
    else:
        beginning = _from_message(session, tree, after, typed(post, "message"), attached.files(MESSAGE))
    if sentence := typed(post, "sentence"):
        last, _earlier = _last_message(beginning.opening)
        opening = _reworded(beginning.opening, f"{as_typed(last)} {sentence}".strip(), values)
        beginning = replace(beginning, opening=opening)
    message = as_typed(_last_message(beginning.opening)[0])
    bench = Bench(session, tree, after, message, beginning.turn)
    if not bench.preview:
        return saved(request, bench, blocked=True)
    columns = previews_for(bench, bool(post.get("both")), again, bool(beginning.rounds))
    previews = [preview for preview, _earlier in columns]
    if not post.get("anyway") and not all(accepted(preview.findings) for preview in previews):
        asked = {name: post[name] for name in post if name in _VARIATIONS or name.startswith(PREFIX)}
        anyway = json.dumps({"anyway": 1, **asked})
        # A message that is run again is not in the box, so a repair adds its sentence on the way.
        sentences = (str(check.sentence) for check in bench.checks if check.sentence and again)
        repaired = next((json.dumps(asked | {"sentence": sentence}) for sentence in sentences), "")
        other_errors = errors_in(previews, bench)
        return saved(
            request, bench, blocked=True, anyway=anyway, repaired=repaired, other_errors=other_errors
        )

    for record in beginning.rounds[-1].record.calls if beginning.rounds else ():
        assign(record, previews[0].prepared.plan)
    untitled, staged = not session.title, session.setup.fault
    lead, *_beside = actions.start(
        session,
        [actions.Continuation(preview.prepared, earlier) for preview, earlier in columns],
        beginning,
        tab=tab_in(post),
        shown=run_id_in(tree, post.get("after")),
    )
    attached.sent()
    if not again and session.message == message:
        Session.objects.filter(pk=session.pk).update(message="")
    response = render(
        request,
        "workbench/started.html",
        {
            "bench": Bench(session, tree, after, "") if staged else bench,
            "session": session,
            "named": untitled,
            "staged": staged,
        },
    )
    response["HX-Replace-Url"] = f"{session.get_absolute_url()}?run={lead.pk}"
    return response


def _from_message(
    session: Session, tree: Tree, after: int | None, text: str, files: tuple[ContentPart, ...]
) -> Beginning:
    if not text.strip() and not files and Bench(session, tree, after, "").stands_ready:
        return Beginning(())
    _check_message(text, may_be_empty=bool(files))
    return Beginning((typed_message(text if text.strip() else "", session.setup.variables, files),))


def _from_block(session: Session, post: QueryDict, attached: Attached) -> tuple[int | None, Beginning]:
    """On from a block, as the form leaves it. With the run that the new one follows."""
    target = target_in(session, post)
    conversation, index = target.conversation, target.index or 0
    block = conversation.blocks[index]
    run = conversation.run_of(block)
    is_edited = any(name.startswith(PREFIX) for name in post)
    changed = changed_by(post, conversation, index, attached) if is_edited else conversation.blocks
    is_whole = changed is conversation.blocks and index == len(changed) - 1 and block.awaits_reply
    has_calls_to_run = block.round and any(record.state != "done" for record in block.round.calls)
    if is_whole and run.status in (Status.DRAFT, Status.IMPORTED) and not has_calls_to_run:
        return run.pk, Beginning(())
    beginning = conversation.beginning_at(index, changed)
    if not beginning.rounds:
        beginning = replace(beginning, opening=refilled(beginning.opening, session.setup.variables))
    return run.parent_id, beginning


def _last_message(opening: tuple[Item, ...]) -> tuple[Message, tuple[Item, ...]]:
    """And what comes before it. It is empty if the opening does not end in a message from the user."""
    match opening:
        case (*earlier, Message("user") as last):
            return last, tuple(earlier)
    return Message("user", ""), opening


def _reworded(opening: tuple[Item, ...], text: str, values: Values) -> tuple[Item, ...]:
    last, earlier = _last_message(opening)
    files = files_of(last.content)
    _check_message(text, may_be_empty=bool(earlier or files))
    return (*earlier, retyped(last, text, values, files)) if text or files else earlier


def _check_message(message: str, may_be_empty: bool) -> None:
    if not message.strip() and not may_be_empty:
        raise InputError(_("Write a message first."))
    check_message_length(message)


@require_POST
def stop(request: SignedIn, session_id: int) -> HttpResponse:
    actions.stop(
        session_of(request, session_id), whole_number(request.GET.get("run")), "alone" in request.GET
    )
    return HttpResponse(status=204)


@require_POST
def retry(request: SignedIn, run_id: int) -> HttpResponse:
    actions.retry(run_of(request, run_id))
    return HttpResponse(status=204)


@require_POST
def answer(request: SignedIn, run_id: int, position: int) -> HttpResponse:
    post, waiting = request.POST, run_of(request, run_id)
    attached = Attached(waiting.session_id, post)
    slots = [name.removeprefix("slot-") for name in post if re.fullmatch(r"slot-[0-9]{1,4}", name)]
    decisions = {
        int(slot): Decision(
            typed(post, f"slot-{slot}"),
            post.get(f"verdict-{slot}") == "deny",
            post.get(f"source-{slot}", ""),
            {name.partition(".")[2]: typed(post, name) for name in post if name.startswith(f"slot-{slot}.")},
            attached.files(f"slot-{slot}"),
        )
        for slot in slots
    }
    actions.answer(waiting, position, decisions)
    attached.sent()
    return HttpResponse(status=204)


@require_POST
def play(request: SignedIn, run_id: int) -> HttpResponse:
    post, waiting = request.POST, run_of(request, run_id)
    names = (post.get(f"name-{slot}", "").strip() for slot in range(PLAYED_CALLS))
    calls = tuple((name, typed(post, f"arguments-{slot}")) for slot, name in enumerate(names) if name)
    played = PlayedReply(typed(post, "text"), calls)
    if not (played.text.strip() or calls):
        raise InputError(_("Write some text, or name a tool to call."))
    check_message_length(str(played), limits.PLAYED_CHARACTERS)
    actions.play(waiting, played)
    return HttpResponse(status=204)
