from playground.apps.runs.models import StoredRound
from playground.apps.runs.storage.rounds import records_in, set_record
from playground.core import records
from tests.person import eventually


def test_a_round_that_one_reader_changes_is_whole_for_the_next(owner):
    run_id = owner.run(owner.new_session())
    rounds = StoredRound.objects.filter(run=run_id)
    eventually(lambda: not rounds.filter(record_key=None).exists())
    stored = rounds.get(position=0).record
    for _ in range(2):
        changed = records_in(rounds)[run_id, 0]
        assert changed == stored
        changed.calls[0].finish("Another result", "person")
        changed.calls[0].faults.append("A fault")
        changed.calls.pop()
        changed.edited = True
    set_record(run_id, 0, records.dump(changed))
    assert records_in(rounds)[run_id, 0] == changed
