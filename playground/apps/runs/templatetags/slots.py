"""Places in a page that apps further up fill, so that the page need not know them.

An app calls `fill` from its `ready`. Its template sees the page's context and the slot's values.
"""

from typing import Any

from django import template
from django.utils.safestring import SafeString

register = template.Library()

_TEMPLATES: dict[str, list[str]] = {
    # Under a setting of the workbench. Has `bench` and `setting`.
    "setting_notes": [],
    # Among the buttons under a run that has ended. Has `run`.
    "run_actions": [],
    # In the menu of a block. Has `run`, and the block's `address`.
    "block_actions": [],
    # Beside the list of the workbench's columns. Has `session`.
    "column_actions": [],
}


def fill(slot_name: str, template_name: str) -> None:
    if template_name not in _TEMPLATES[slot_name]:
        _TEMPLATES[slot_name].append(template_name)


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str, **values: Any) -> SafeString:
    assert context.template is not None
    engine = context.template.engine
    with context.push(values):
        return SafeString("".join(engine.get_template(each).render(context) for each in _TEMPLATES[name]))
