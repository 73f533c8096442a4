"""A snapshot as one HTML file that needs no server: every view of the wire pane is drawn in advance.

Each view mostly repeats the one before, so together they are the square of the conversation. `pack` keeps
what repeats once, and `growth` works it out once.
"""

from playground.apps.sharing.offline.page import offline_page

__all__ = ["offline_page"]
