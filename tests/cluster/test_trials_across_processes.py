import signal

from tests.apps.trials.test_trials import draft, ended, on_stand_in
from tests.person import Person, eventually
from tests.standin import HOLD, says


def test_a_trial_outlasts_its_process_and_postgresql_and_is_cancelled_from_the_other(
    pair, postgres, stand_in
):
    here = Person(pair[0])
    there = here.on(pair[1])
    trial = draft(here, on_stand_in(here, stand_in), "message,tools\nこんにちは\0,none")

    def reaches(runs, requests):
        eventually(lambda: f"{runs} of 4 runs" in there.get(trial).text and len(stand_in.bodies) == requests)

    stand_in.will(*(says(text) for text in ("a\0", HOLD, "b", HOLD, "c", HOLD, "d")))
    here.post(f"{trial}start/", repeats=4, concurrency=1)
    reaches(1, 2)
    pair[0].stop(signal.SIGKILL)
    try:
        reaches(2, 4)
    finally:
        pair[0].start()

    stand_in.hung_up.clear()
    postgres.stop()
    try:
        assert stand_in.hung_up.wait(30)
    finally:
        postgres.start()
    reaches(3, 6)

    here.post(f"{trial}cancel/")
    assert len(ended(there, trial)["runs"]) == 3
    there.post(f"{trial}resume/")
    assert [run["answer"] for run in ended(here, trial)["runs"]] == ["a\0", "b", "c", "d"]
    assert len(stand_in.bodies) == 7
