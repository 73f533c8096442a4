"""Directions for the Simulator: its pace, a fault, or a reply that a person wrote in its place."""

import json
from dataclasses import dataclass, replace

from playground.core.simulator.faults import FAULT_HEADER, PACE_HEADER, PLAY_HEADER


@dataclass(frozen=True)
class PlayedReply:
    text: str
    # Name and arguments.
    calls: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Directions:
    pace: str = ""
    fault: str = ""
    # A person writes every reply, and the loop waits for each.
    play: bool = False
    played: PlayedReply | None = None

    @property
    def headers(self) -> dict[str, str]:
        headers = {PACE_HEADER: self.pace, FAULT_HEADER: self.fault}
        if self.played:
            headers[PLAY_HEADER] = json.dumps({"text": self.played.text, "calls": self.played.calls})
        return {name: value for name, value in headers.items() if value}

    def spent(self) -> "Directions":
        """For the rounds that follow. Endless calls would not be endless if they lasted one round."""
        return replace(self, fault=self.fault if self.fault == "endless-calls" else "", played=None)
