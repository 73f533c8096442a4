"""Directions for the Simulator: its pace, a fault, or a reply that a person wrote in its place."""

import json
from dataclasses import dataclass, replace

from playground.simulator.faults import FAULT_HEADER, PACE_HEADER, PLAY_HEADER


@dataclass(frozen=True)
class Script:
    text: str
    # Name and arguments.
    calls: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Staging:
    pace: str = ""
    fault: str = ""
    # A person writes every reply, and the loop waits for each.
    play: bool = False
    script: Script | None = None

    @property
    def headers(self) -> dict[str, str]:
        headers = {PACE_HEADER: self.pace, FAULT_HEADER: self.fault}
        if self.script:
            headers[PLAY_HEADER] = json.dumps({"text": self.script.text, "calls": self.script.calls})
        return {name: value for name, value in headers.items() if value}

    def spent(self) -> "Staging":
        """For the rounds that follow. Endless calls would not be endless if they lasted one round."""
        return replace(self, fault=self.fault if self.fault == "endless-calls" else "", script=None)
