"""What the installed SDK says of tools and items."""

from typing import Annotated, Union, get_args, get_origin

from pydantic import TypeAdapter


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
