"""Copy tools into a session and into the library."""

from dataclasses import dataclass, field, replace

from playground.apps.accounts.models import User
from playground.apps.providers.tool_secrets import forget_secrets, with_own_secrets
from playground.apps.runs.models import Session
from playground.apps.runs.storage.limit import check_storage
from playground.apps.tools.models import LibraryTool, hidden_from_others
from playground.core import limits, records
from playground.core.loop.deferring import join_namespace
from playground.core.loop.setup import Tool, new_key
from playground.core.loop.sources.python import keep_function
from playground.core.phrases import InputError, _
from playground.core.schemas.tree import unused_name
from playground.core.secrets.redactor import Hidden


def add_tools(user: User, session: Session, tools: list[Tool]) -> list[Tool]:
    """A tool whose name is taken gets a number: nothing in the session is replaced."""
    existing = session.setup.tools
    if len(existing) + len(tools) > limits.MOST_TOOLS:
        raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    for tool in tools:
        keep_function(tool)
        name = unused_name(tool.name, {other.name for other in existing if other.namespace == tool.namespace})
        existing.append(replace(with_own_secrets(user, tool), key=new_key(), name=name))
        join_namespace(session.setup, existing[-1])
    return existing[len(existing) - len(tools) :]


@dataclass(frozen=True)
class LibrarySave:
    entry: LibraryTool
    # Nothing was saved: the entry is another tool that has the name.
    in_the_way: bool = False
    # What others would not see of the tool, if it took that one's place on the team shelf.
    hidden: list[Hidden] = field(default_factory=list)


def save_to_library(user: User, tool: Tool, if_taken: str = "") -> LibrarySave:
    """Another tool of the name is left alone, unless `if_taken` says to "replace" it or to "keep" both."""
    if not (name := tool.name.strip() and tool.full_name[:200]):
        raise InputError(_("Give the tool a name."))
    check_storage(user)
    tool = replace(tool, enabled=True)
    taken = user.library.filter(name=name).first()
    if taken and not if_taken:
        hidden = hidden_from_others(user, tool) if taken.on_shelf else []
        return LibrarySave(taken, replace(taken.tool, key=tool.key) != tool, hidden)
    if taken and if_taken == "keep":
        name, taken = unused_name(name[:190], set(user.library.values_list("name", flat=True))), None
        tool = replace(tool, name=name.removeprefix(f"{tool.namespace.strip()}."))
    stored = records.dump(with_own_secrets(user, tool))
    entry, _created = user.library.update_or_create(name=name, defaults={"tool_json": stored})
    if taken:
        forget_secrets(user, taken.tool)
    return LibrarySave(entry)
