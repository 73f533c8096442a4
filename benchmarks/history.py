"""Lists, searches and a long session, with 10,000 runs stored."""

from benchmarks.rig import Figures, median_time, ms, owner_of_a_server


def measure() -> Figures:
    with owner_of_a_server() as owner:
        session = owner.new_session(provider="simulator", model="simulator")
        owner.run(session)
        file = owner.export(session)
        [run] = file["runs"]
        for batch in range(100):
            runs = [
                run
                | {
                    "id": number,
                    "parent": number - 1 or None,
                    "opening": [{"role": "user", "content": f"{'東京の天気' * 20} note-{batch}-{number}"}],
                }
                for number in range(1, 101)
            ]
            long_session = owner.import_file(file | {"title": f"Session {batch}", "runs": runs})
        one_run = owner.import_file(file | {"runs": [run | {"rounds": run["rounds"][:1] * 200}]})
        paths = {
            "The list": "/sessions/",
            "A search that finds one": "/sessions/?q=note-3-77",
            "A search that finds all": "/sessions/?q=天気&tool=get_weather",
            "A search that finds none": "/sessions/?q=雪",
            "A session of 100 runs, 200 rounds": long_session,
            "A session of one run, 200 rounds": one_run,
        }
        return [
            (label, ms(median_time(lambda path=path: owner.get(path).raise_for_status())))
            for label, path in paths.items()
        ]
