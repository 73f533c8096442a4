"""What the installed SDK says of tools and items."""

from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter


def members(union):
    if get_origin(union) is Annotated:
        return members(get_args(union)[0])
    if get_origin(union) in (Union, type(int | str)):
        return [member for part in get_args(union) for member in members(part) if member is not type(None)]
    return [union]


def by_type(union):
    """Each model of a union, by the values of its `type`."""
    return {
        name: model
        for model in members(union)
        for name in get_args(members(model.model_fields["type"].annotation)[0])
    }


def assert_fits(value, union):
    """Strictly, and with no key that its model lacks."""
    model = by_type(union)[value["type"]]
    TypeAdapter(model).validate_python(value, strict=True, extra="forbid")


def example_of(annotation, name="", depth=0, choice=0):
    """A value with every key filled in. `choice` picks among the members of each union."""
    options = members(annotation)
    kind = options[choice % len(options)]
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    if get_origin(kind) is list:
        return [example_of(get_args(kind)[0], name, depth, choice)]
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {
            field.alias or key: example_of(field.annotation, key, depth + 1, choice)
            for key, field in kind.model_fields.items()
            if depth < 3 or field.is_required()
        }
    return {str: f"<b>{name}", int: 1, float: 0.5, bool: True}.get(kind, {"any": "thing"})
