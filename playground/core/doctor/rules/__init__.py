"""The rules over a request, one subject to a module.

A rule reads a part in whichever format it was written in. A part of the wrong shape is reported once,
and still counts as what it was meant to be, so that one fault does not set off others.
"""
