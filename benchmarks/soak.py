"""Memory and open files over 5,000 runs, each watched, with a new socket and session for every 50."""

from benchmarks.rig import Figures, megabytes, owner_of_a_server, process_of
from tests.person import frames_until


def measure() -> Figures:
    figures = []
    with owner_of_a_server() as owner:
        for done in range(50, 5001, 50):
            session = owner.new_session()
            with owner.watch(session) as socket:
                for number in range(50):
                    owner.post(f"{session}run/", message=f"Go {number}")
                    frames_until(socket, "status complete")
            if done in (500, 2500, 5000):
                process = process_of(owner)
                held = f"{megabytes(owner)}, {process.num_fds()} descriptors, {process.num_threads()} threads"
                figures.append((f"After {done:,} runs", held))
    return figures
