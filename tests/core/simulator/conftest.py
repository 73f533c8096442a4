import httpx2
import pytest
from openai import AsyncOpenAI

from playground.core.loop.connection import SIMULATOR_URL
from playground.core.simulator.server import MemoryStore, Simulator
from playground.core.simulator.transport import SimulatorTransport


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def simulator(store):
    return Simulator(store)


@pytest.fixture
async def sdk(simulator):
    http = httpx2.AsyncClient(transport=SimulatorTransport(simulator), trust_env=False)
    async with AsyncOpenAI(api_key="none", base_url=SIMULATOR_URL, http_client=http, max_retries=0) as client:
        yield client
