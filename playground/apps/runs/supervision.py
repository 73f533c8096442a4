"""Keep alive the background loops that every run depends on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

RESTART_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5

logger = logging.getLogger(__name__)


async def supervised(loop: Callable[[], Awaitable[None]]) -> None:
    """Starts it again each time it crashes, more slowly while it keeps crashing."""
    clock, pause = asyncio.get_running_loop().time, RESTART_SECONDS
    while True:
        began = clock()
        try:
            return await loop()
        except Exception:
            logger.exception("%s crashed, and is started again", getattr(loop, "func", loop).__qualname__)
        keeps_crashing = clock() - began < _LONGEST_PAUSE_SECONDS
        await asyncio.sleep(pause if keeps_crashing else RESTART_SECONDS)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if keeps_crashing else RESTART_SECONDS
