"""Text is stored once, comes back exactly, and goes when nothing holds it."""

import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest
import zstandard
from django.db.models import Sum
from django.utils import timezone

from playground.apps.runs.models import PARTIAL, Holding, Run, Segment, Session, StoredPiece, StoredRound
from playground.apps.runs.storage import new_runs, packing
from playground.apps.runs.storage.erasing import erase, leftovers
from playground.apps.runs.storage.rounds import raw_reply, set_record
from playground.core import records
from tests.expanded import expanded
from tests.person import eventually, stranger
from tests.standin import HOLD, calls, says

KEY = "sk-proj-Zq81mBv02kLw93xTn47cYd55"
RESULT_LENGTH = 20_000


def packed():
    eventually(lambda: not packing.loose_rounds().exists())


def room():
    packed()
    return StoredPiece.objects.aggregate(size=Sum("size"))["size"] or 0


def id_of(session):
    return int(session.split("/")[2])


def held_by(session_id):
    pieces = StoredPiece.objects.filter(pk__in=Holding.objects.filter(session=session_id).values("piece"))
    return b"".join(
        zstandard.decompress(piece.data) if piece.kind == "b" else piece.text.encode() for piece in pieces
    ).decode()


def destroy(person, session):
    person.post(f"{session}delete/")
    person.post(f"{session}destroy/")


@pytest.fixture
def agent(owner, stand_in):
    """Runs a conversation in which each round's result is long and new."""

    def run(rounds, message="Go"):
        session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat", round_cap=200)
        noise = random.Random(0).randbytes(RESULT_LENGTH // 2).hex()
        owner.edit_tool(session, mock_format="text", mock="{{city}} " + noise)
        wanted = (json.dumps({"city": f"City{number}"}) for number in range(rounds))
        stand_in.will(*(calls(("get_weather", arguments)) for arguments in wanted), says("Done"))
        owner.run(session, message)
        return session

    return run


def test_a_long_conversation_is_stored_once_and_comes_back_exactly(owner, stand_in, agent):
    session = agent(30)
    # Once compressed, and once for searching. Its requests add up to 15 times as much.
    assert 30 * RESULT_LENGTH < room() < 30 * RESULT_LENGTH * 1.8
    assert not Segment.objects.exists()
    assert len(owner.get(f"{session}export/").content) < 30 * RESULT_LENGTH * 2.5
    sent = [seen.content for seen in stand_in.seen if seen.method == "POST"]
    [run] = owner.export(session)["runs"]
    assert [filed["request"].encode() for filed in run["rounds"]] == sent
    assert run["rounds"][-1]["reply"] == "".join(says("Done").pieces)
    [run_id] = owner.run_ids(session)
    assert owner.get(f"{session}wire/?round={run_id}.17&view=request&raw").content == sent[17]


def test_copies_share_their_text_and_outlive_the_original(owner, stand_in, agent):
    session, member = agent(10), owner.bring_in()
    before, exported = room(), owner.get(f"{session}export/").content
    fork = member.post(f"{owner.share(session)[0]}fork/").url.path
    copies = [owner.post(f"{session}duplicate/").headers["HX-Redirect"], owner.import_file(exported)]
    stand_in.will(says("Again"))
    owner.run(session, again=owner.run_ids(session)[0], position=9, slot=0, edited="other")
    assert room() - before < RESULT_LENGTH * 2

    destroy(owner, session)
    assert owner.export(copies[1])["runs"] == expanded(exported)["runs"]
    assert member.export(fork)["runs"] == owner.export(copies[0])["runs"]
    assert f"{fork}?run=" in member.get("/sessions/?q=city7").text
    for person, copy in ((member, fork), *((owner, copy) for copy in copies)):
        destroy(person, copy)
    assert (room(), Run.objects.count(), Holding.objects.count()) == (0, 0, 0)


def test_nothing_shared_holds_what_was_hidden_from_it(owner, agent):
    session, member = agent(3, f"Use {KEY} please. " + "More words. " * 200), owner.bring_in()
    before = room()
    link = owner.share(session)[0]
    fork = member.post(f"{link}fork/").url.path
    assert KEY in held_by(id_of(session))
    for shared in (Session.everything.get(kind="snapshot").pk, id_of(fork)):
        assert KEY.lower() not in held_by(shared).lower()
        assert "[secret]" in held_by(shared)
    assert KEY not in stranger(owner.server).get(f"{link}?file").text
    assert room() - before < RESULT_LENGTH


def test_a_file_cannot_name_a_piece_that_only_the_database_has(owner, agent):
    file = json.loads(owner.get(f"{agent(1)}export/").content)
    packed()
    file["runs"][0]["rounds"][0]["request"] = bytes(StoredRound.objects.last().request_key).hex()
    assert "names a piece that is missing" in owner.bring_in().import_file(file, expect=422)


def test_a_reply_reads_the_same_while_it_arrives_and_once_it_is_packed(owner, stand_in):
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    answer = says("Half", HOLD, " and half")
    stand_in.will(answer)
    run_id = owner.start(session)
    assert eventually(lambda: raw_reply(run_id, 0)) == answer.pieces[0].encode()
    assert not packing.loose_rounds().exists()
    stand_in.released.set()
    owner.wait(session, "complete")
    packed()
    assert raw_reply(run_id, 0).decode() == "".join(piece for piece in answer.pieces if piece is not HOLD)


def test_a_record_that_changes_while_it_is_being_packed_keeps_the_change(owner, monkeypatch):
    run_id = owner.run(owner.new_session())
    packed()
    stored = StoredRound.objects.get(run=run_id, position=0)
    text, keep, reply = records.dump(stored.record), packing.keep, raw_reply(run_id, 0)

    def change_meanwhile(texts):
        keep(texts)
        set_record(run_id, 0, text.replace('"request_id":"', '"request_id":"changed'))

    set_record(run_id, 0, text)
    with monkeypatch.context() as patch:
        patch.setattr(packing, "keep", change_meanwhile)
        list(packing.pack_rounds())
    list(packing.pack_rounds())
    again = StoredRound.objects.get(pk=stored.pk)
    assert (again.record.request_id[:7], again.record_json, raw_reply(run_id, 0)) == ("changed", "", reply)


def test_an_import_that_fails_half_way_leaves_nothing(owner, server, monkeypatch):
    session = owner.new_session()
    owner.run(session)
    file, before = owner.export(session), room()
    file["runs"] = [
        file["runs"][0] | {"id": n, "opening": [{"role": "user", "content": f"{n} " * 999}]}
        for n in range(250)
    ]
    listed = []

    def fail(_what, done, _total):
        listed.append(Session.objects.filter(runs__summary__startswith="7 ").exists())
        if done > 100:
            raise OSError("Broken")

    monkeypatch.setattr(new_runs, "report_progress", fail)
    # In this process, where the patch holds.
    monkeypatch.setattr("playground.apps.history.copying.SMALL_BYTES", 2**30)
    owner.import_file(file, expect=500)
    server.forget_log()
    assert (listed, room(), Run.objects.count()) == ([False, False], before, 1)
    assert not Session.everything.filter(kind=PARTIAL).exists()


def test_what_a_dead_process_left_half_done_is_erased(owner):
    dead, going = (owner.new_session() for _ in range(2))
    owner.run(dead)
    long_ago = timezone.now() - timedelta(hours=1)
    Session.objects.filter(pk=id_of(dead)).update(kind=PARTIAL, updated_at=long_ago)
    Session.objects.filter(pk=id_of(going)).update(kind=PARTIAL)
    erase(leftovers(since=long_ago))
    assert list(Session.everything.filter(kind=PARTIAL).values_list("pk", flat=True)) == [id_of(going)]
    assert room() == 0


def test_a_run_whose_setup_is_rewritten_is_packed_again_with_its_opening(owner):
    run = Run.objects.get(pk=owner.run(owner.new_session(), "A long message. " * 200))
    Run.objects.filter(pk=run.pk).update(
        setup_key=None, setup_json=records.dump(replace(run.setup, model="new"))
    )
    list(packing.pack_runs())
    again = Run.objects.get(pk=run.pk)
    assert (again.setup.model, again.setup_json, again.opening) == ("new", "", run.opening)


def test_a_request_from_a_file_that_is_not_json_is_still_shown(owner):
    session = owner.new_session()
    owner.run(session)
    file = owner.export(session)
    file["runs"][0]["rounds"][0]["request"] = "<html>odd"
    session = owner.import_file(file)
    pane = f"{session}wire/?round={owner.run_ids(session)[0]}.0&view="
    assert "not a JSON object" in owner.reads(pane + "twin")
    assert "<html>odd" in owner.reads(pane + "request")
