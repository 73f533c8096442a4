from django.dispatch import Signal

# Someone may have lost the right to something they have open. Sockets listen, and check again.
access_changed = Signal()
