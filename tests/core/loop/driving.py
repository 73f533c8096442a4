"""Drive the loop from a setup, as the page does."""

import json
from dataclasses import replace

from playground.core.loop.addresses import Network
from playground.core.loop.connection import SIMULATOR_URL, Connection
from playground.core.loop.events import Ended, RoundStarted
from playground.core.loop.outbound import close_clients
from playground.core.loop.plan import make_plan
from playground.core.loop.run import run_loop
from playground.core.loop.sources.build import Access
from playground.core.loop.transcript import Turn
from playground.core.simulator.server import Simulator
from playground.core.simulator.state import MemoryStore
from playground.core.starters import load_starter
from playground.core.wire.conversation import Message

QUESTION = "What's the weather in Tokyo and Paris?"


def weather(**changes):
    return replace(load_starter("weather")[0], model="m", **changes)


def simulator(**headers):
    return Connection(SIMULATOR_URL, headers, simulator=Simulator(MemoryStore()))


def served_by(stand_in, **headers):
    return Connection(stand_in.url, headers, "private")


class Conversation:
    def __init__(self, connection, setup):
        self.connection, self.setup = connection, setup
        self.turns, self.requests, self.events = [], [], []

    @property
    def plan(self):
        return make_plan(self.setup, Access(Network("private")))

    @property
    def rounds(self):
        return self.turns[-1].rounds

    async def say(self, message=QUESTION):
        self.turns.append(Turn((Message("user", message),)))
        return await self.go_on()

    async def go_on(self):
        origin = self.connection.origin(self.setup.endpoint)
        try:
            async for event in run_loop(self.plan, self.connection, origin, self.turns):
                self.events.append(event)
                if isinstance(event, RoundStarted):
                    self.requests.append(json.loads(event.request))
                if isinstance(event, Ended):
                    ending = event.ending
        finally:
            await close_clients()
        return ending
