import httpx2
import pytest
from openai import AsyncOpenAI

from playground.simulator.server import MemoryStore, Simulator
from playground.simulator.transport import BASE_URL, SimulatorTransport


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def simulator(store):
    return Simulator(store)


@pytest.fixture
async def sdk(simulator):
    http = httpx2.AsyncClient(transport=SimulatorTransport(simulator), trust_env=False)
    async with AsyncOpenAI(api_key="none", base_url=BASE_URL, http_client=http, max_retries=0) as client:
        yield client
