"""The model behind the visual field editor. The schema is the only state."""

from playground.core.schemas.outline.editing import Edited, apply_edit
from playground.core.schemas.outline.nodes import BOUNDS, KEYWORDS, Node, outline

__all__ = ["BOUNDS", "KEYWORDS", "Edited", "Node", "apply_edit", "outline"]
