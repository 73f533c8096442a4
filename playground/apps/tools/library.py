"""Copy tools into a session and into the library."""

from dataclasses import replace

from playground.apps.accounts.models import User
from playground.apps.providers.tool_secrets import forget_secrets, with_own_secrets
from playground.apps.runs.models import Session
from playground.core import limits, records
from playground.core.loop.setup import Tool, new_key
from playground.core.loop.sources.python import keep_function
from playground.core.phrases import InputError, _
from playground.core.schemas.tree import unused_name


def add_tools(user: User, session: Session, tools: list[Tool]) -> list[Tool]:
    """A tool whose name is taken gets a number: nothing in the session is replaced."""
    existing = session.setup.tools
    if len(existing) + len(tools) > limits.MOST_TOOLS:
        raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    for tool in tools:
        keep_function(tool)
        name = unused_name(tool.name, {other.name for other in existing})
        existing.append(replace(with_own_secrets(user, tool), key=new_key(), name=name))
    return existing[len(existing) - len(tools) :]


def shelve(user: User, tool: Tool) -> None:
    """Replaces the library's tool of the same name."""
    if not tool.name.strip():
        raise InputError(_("Give the tool a name."))
    copy = replace(with_own_secrets(user, tool), enabled=True)
    name = tool.name.strip()[:200]
    replaced = user.library.filter(name=name).first()
    user.library.update_or_create(name=name, defaults={"tool_json": records.dump(copy)})
    if replaced:
        forget_secrets(user, replaced.tool)
