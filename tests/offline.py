"""Read an offline file without a browser."""

import base64
import gzip
import json
import re


def views_in(page):
    """Each packed text, by its name."""
    packed = json.loads(gzip.decompress(base64.b64decode(re.search(r'id="pack">([^<]*)', page)[1])))

    def text_of(number):
        piece = packed["pieces"][number]
        return piece if isinstance(piece, str) else "".join(map(text_of, piece))

    return {name: text_of(number) for name, number in packed["names"].items()}


def offline_text(person, preview):
    """All that its reader can see."""
    page = person.get(f"{preview}offline/").text
    return re.sub(r'id="pack">[^<]*', "", page) + "".join(views_in(page).values())
