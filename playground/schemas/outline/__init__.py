"""The model behind the visual field editor. The schema is the only state."""

from playground.schemas.outline.editing import Edited, apply_edit
from playground.schemas.outline.nodes import BOUNDS, KEYWORDS, Node, outline

__all__ = ["BOUNDS", "KEYWORDS", "Edited", "Node", "apply_edit", "outline"]
