"""A version 1 file with many small runs, each with a message, a request and a reply of its own."""

import json


def many_runs(person, count, in_a_row=10):
    """Conversations of `in_a_row` runs each."""
    session = person.new_session(provider="simulator", model="simulator", stream="")
    person.run(session, "What is the weather in Kobe?")
    file = person.export(session)
    [run] = file.pop("runs")
    text = json.dumps(
        {name: value for name, value in run.items() if name not in ("id", "parent")}
        | {"rounds": run["rounds"][:1]}
    )
    runs = (
        f'{{"id": {number + 1}, "parent": {number if number % in_a_row else "null"}, '
        + text[1:].replace("Kobe", f"Town{number}")
        for number in range(count)
    )
    return f'{json.dumps(file | {"title": "Many runs"})[:-1]}, "runs": [{",".join(runs)}]}}'.encode()
