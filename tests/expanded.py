"""Reads a session file as docs/session-file.md says to, without the product's reader."""

import base64
import json


def expanded(content):
    """With every name replaced by what it stands for. That is how version 1 lies, so it imports as one."""
    file = json.loads(content)
    pieces = file.pop("pieces")

    def joined(name):
        piece = pieces[name]
        if isinstance(piece, list):
            return b"".join(map(joined, piece))
        return piece.encode() if isinstance(piece, str) else base64.b64decode(piece["base64"])

    def look_up(holder, *fields):
        holder.update(
            {field: json.loads(joined(holder[field])) for field in fields if isinstance(holder[field], str)}
        )

    for run in file["runs"]:
        look_up(run, "setup", "opening")
        for filed in run["rounds"]:
            look_up(filed, "record", "timings")
            filed["request"], reply = joined(filed["request"]).decode(), joined(filed["reply"])
            try:
                filed["reply"] = reply.decode()
            except UnicodeDecodeError:
                filed.update(reply="", reply_base64=base64.b64encode(reply).decode())
    return file | {"version": 1}
