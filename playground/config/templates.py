"""Loads templates without their indentation, which would be a quarter of every page and socket frame."""

import re

from django.template import Origin
from django.template.loaders import filesystem


class Loader(filesystem.Loader):
    def get_contents(self, origin: Origin) -> str:
        source = re.sub(r"(?m)^ +", "", super().get_contents(origin))
        # Attributes that the formatter has spread over lines go back on one.
        return re.sub(r'(?m)\n(?=[a-z][\w:-]*=["\'])', " ", source)
