"""Whether a session is small enough to copy, write out or erase in the server's own process."""

from django.db.models.functions import Length

from playground.apps.runs.models import Run, Segment, Session, StoredRound
from playground.apps.runs.storage.pieces import hold_less_than

SMALL_BYTES = 2**20
_SMALL_ROWS = 200
_SMALL_PIECES = 2000


def is_small(*session_ids: int) -> bool:
    """Together. It takes no longer to tell for large ones."""
    if len(session_ids) >= _SMALL_ROWS:
        return False
    loose = (
        Session.everything.filter(pk__in=session_ids).values_list(Length("setup_json") + Length("message")),
        Run.objects.filter(session__in=session_ids).values_list(
            Length("opening_json") + Length("setup_json")
        ),
        StoredRound.objects.filter(run__session__in=session_ids).values_list(
            Length("record_json") + Length("request")
        ),
        Segment.objects.filter(run__session__in=session_ids).values_list(Length("data")),
    )
    left = SMALL_BYTES
    for rows in loose:
        sizes = [size for (size,) in rows[:_SMALL_ROWS]]
        if len(sizes) == _SMALL_ROWS:
            return False
        left -= sum(sizes)
    return hold_less_than(session_ids, _SMALL_PIECES, left)
