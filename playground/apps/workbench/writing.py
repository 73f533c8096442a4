"""Add, edit, move and delete the blocks of a conversation. Its menus and forms are drawn when asked for."""

import json
from dataclasses import replace
from urllib.parse import urlencode

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_http_methods

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.hub import hub
from playground.apps.runs.playing import examples_for
from playground.apps.runs.rewriting import MOVED_ON, Conversation
from playground.apps.runs.state import RunState, locked, version_of
from playground.apps.runs.storage.limit import check_storage
from playground.apps.web import whole_number
from playground.apps.workbench import running
from playground.apps.workbench.attachments import Attached
from playground.apps.workbench.block_form import (
    PREFIX,
    BlockTarget,
    address_of,
    changed_by,
    content_at,
    message_in,
    named,
    target_in,
    with_attached,
    wording_in,
)
from playground.apps.workbench.saving import run_of, session_of, tab_in
from playground.apps.workbench.views import save_form
from playground.core.loop import editing
from playground.core.loop.blocks import conversation_of
from playground.core.loop.wording import ROLES, CallWording, Wording, wording_of
from playground.core.phrases import InputError
from playground.core.wire.conversation import Call


@require_GET
def edit_form(request: SignedIn, run_id: int) -> HttpResponse:
    session = run_of(request, run_id).session
    values = request.GET.copy()
    values["again"] = str(run_id)
    return _form(request, target_in(session, values), values)


@require_http_methods(["GET", "POST"])
def write(request: SignedIn, session_id: int) -> HttpResponse:
    """A GET has a block's menu, or the form for a `new` one: above it, below it or at the end."""
    if request.method == "GET":
        target = target_in(session_of(request, session_id), request.GET)
        return _form(request, target, request.GET) if "new" in request.GET else _menu(request, target)
    post = request.POST
    if post.get("do") == "run":
        return running.run(request, session_id)
    session = save_form(request, session_id)
    if "add_call" in post or "remove_call" in post:
        return _form(request, target_in(session, post), post)
    check_storage(request.user)
    untitled = not session.title
    with locked(session_id):
        target = target_in(session, post)
        conversation = target.conversation
        changed, index = _changed(post, target, attached := Attached(session_id, post))
        states = conversation.states
        if changed is not conversation.blocks:
            states = conversation.save(changed, tab_in(post))
        attached.sent()
    hub.redraw(session_id)
    context = {
        "session": session,
        "version": version_of(session.setup),
        "named": untitled,
        "last": states[-1],
    }
    response = render(request, "workbench/written.html", context)
    response["X-Focus"] = "" if post.get("new") == "end" else _tools_at(states, index)
    return response


def _changed(post: QueryDict, target: BlockTarget, attached: Attached) -> tuple[editing.Blocks, int]:
    """With the index of the block that the person will want to be at."""
    conversation, index = target.conversation, target.index
    blocks = conversation.blocks
    if "new" in post:
        wording, index = (
            with_attached(wording_in(post, Wording("user"), conversation.session.setup), None, attached),
            _new_index(target, post),
        )
        return editing.insert(blocks, index, wording), index
    if index is None:
        raise InputError(MOVED_ON)
    match post.get("do"):
        case "up":
            return editing.move(blocks, index, index - 1), max(0, index - 1)
        case "down":
            return editing.move(blocks, index, index + 1), index + 1
        case "delete":
            return editing.delete(blocks, index), index
        case "rewind":
            return blocks[: index + 1] if blocks[index + 1 :] else blocks, index
    return changed_by(post, conversation, index, attached), index


def _new_index(target: BlockTarget, values: QueryDict) -> int:
    if target.index is None:
        return len(target.conversation.blocks)
    return target.index + (values.get("new") != "above")


def _tools_at(states: list[RunState], index: int) -> str:
    """The id of a block's buttons."""
    if not (blocks := conversation_of([state.turn for state in states])):
        return ""
    place = blocks[min(index, len(blocks) - 1)].place
    return f"tools-{states[place.turn].run.pk}-{'position' if place.is_round else 'block'}-{place.number}"


def _menu(request: SignedIn, target: BlockTarget) -> HttpResponse:
    conversation, index = target.conversation, target.index
    if index is None:
        raise InputError(MOVED_ON)
    blocks, address = conversation.blocks, address_of(conversation, index)
    block, typed_only = blocks[index], conversation.only_in_draft()
    # An answer is not gone on from, but asked for again.
    start = index if block.awaits_reply else index - 1
    context = {
        "session": conversation.session,
        "run": conversation.run_of(block),
        "address": address,
        "query": urlencode(address),
        "values": {do: json.dumps(address | {"do": do}) for do in ("up", "down", "delete", "rewind")},
        "run_values": start >= 0
        and blocks[start].awaits_reply
        and json.dumps(address_of(conversation, start)),
        "is_answer": not block.awaits_reply,
        "is_first": index == 0,
        "is_last": index == len(blocks) - 1,
        "is_only_copy": index in typed_only,
        "only_copies_below": any(each > index for each in typed_only),
    }
    return render(request, "workbench/block_menu.html", context)


def _form(request: SignedIn, target: BlockTarget, values: QueryDict) -> HttpResponse:
    """As the block is, or with what has been typed and a call more or less."""
    conversation, index = target.conversation, target.index
    setup = conversation.session.setup
    block = None if "new" in values or index is None else conversation.blocks[index]
    old = wording_of(block) if block else Wording(_likely_role(conversation, _new_index(target, values)))
    wording = wording_in(values, old, setup)
    calls = list(wording.calls)
    if "add_call" in values:
        calls.append(CallWording(Call("", "", ""), ("",)))
    elif "remove_call" in values:
        row = whole_number(values.get("remove_call"))
        del calls[row : row + 1]
    hidden: dict[str, object] = {} if index is None else dict(address_of(conversation, index))
    hidden |= {name: values[name] for name in ("new", "slot") if name in values}
    if block and "slot" in values:
        wording, calls = replace(wording, texts=_result_at(target, whole_number(values.get("slot")))), []
    slot = whole_number(values.get("slot")) if "slot" in values else None
    context = {
        "session": conversation.session,
        "run": block and conversation.run_of(block),
        "hidden": hidden,
        "place": slugify("-".join(f"{name}-{value}" for name, value in hidden.items()))[:60],
        "content": message_in(block) if slot is None else content_at(block, slot),
        # The answer to an item that awaited the client is JSON alone.
        "may_attach": slot is None or slot < len(old.calls),
        "edited": block,
        "wording": wording,
        "texts": named(wording.texts),
        "calls": [
            (
                f"{PREFIX}-call{row}",
                each,
                named(each.result or ("",), f"{PREFIX}-call{row}-result"),
                content_at(block, each.slot),
            )
            for row, each in enumerate(calls)
        ],
        "roles": ROLES
        if wording.role in ROLES and not (block and (block.round or block.items[1:] or block.pairs))
        else (),
        "examples": examples_for(setup) if calls else (),
        "may_run": bool(
            block
            and index is not None
            and (block.round or block.awaits_reply)
            and not conversation.is_end_of_draft(index)
        ),
        "added_call": "add_call" in values,
        "is_redrawn": request.method == "POST",
    }
    return render(request, "workbench/block_form.html", context)


def _likely_role(conversation: Conversation, index: int) -> str:
    return "assistant" if index and conversation.blocks[index - 1].awaits_reply else "user"


def _result_at(target: BlockTarget, slot: int) -> tuple[str, ...]:
    block = target.conversation.blocks[target.index or 0]
    if slot < len(calls := wording_of(block).calls):
        return calls[slot].result or ("",)
    if block.round and slot < len(block.round.calls):
        return (block.round.calls[slot].shown_result,)
    raise InputError(MOVED_ON)
