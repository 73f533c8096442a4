"""When a field is renamed, the templates that name it follow."""

from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import HttpSetup, MockSetup
from playground.core.loop.sources.template import rewrite_paths
from playground.core.schemas.outline import Node


def carry_rename(tool: Tool, root: Node, owner: Node, old: str, new: str) -> None:
    """`owner` is the object that holds the field."""
    referred = {node.reference: node for node in (root, *root.definitions)}

    def forms(nodes: list[Node]) -> list[Node]:
        """With the alternatives and definitions that stand for the same value."""
        found: dict[str, Node] = {}
        while nodes:
            if (node := nodes.pop()).pointer not in found:
                found[node.pointer] = node
                nodes += [child for child in node.children if child.role == "variant"]
                nodes += [referred[node.ref]] if node.ref in referred else []
        return list(found.values())

    def renamed(path: str) -> str:
        if owner is root and path == old:
            return new
        steps, reached = [], [root]
        for step in path.split("."):
            reached = forms(reached)
            steps.append(new if step == old and any(node is owner for node in reached) else step)
            reached = [
                child
                for node in reached
                for child in node.children
                if (child.role == "property" and child.name in (step, steps[-1]))
                or (child.role == "item" and step.isdecimal())
            ]
        return ".".join(steps)

    if http := tool.source_of(HttpSetup):
        http.url, http.body = rewrite_paths(http.url, renamed), rewrite_paths(http.body, renamed)
    if mock := tool.source_of(MockSetup):
        mock.result = rewrite_paths(mock.result, renamed)
        # A case that names no argument is a record of a call as it was made.
        for case in (case for case in mock.cases if case.argument.strip()):
            case.result = rewrite_paths(case.result, renamed)
            case.argument = case.argument.replace(case.argument.strip(), renamed(case.argument.strip()))
