"""The one tool loop, its provider client and result sources, and the door to the network."""
