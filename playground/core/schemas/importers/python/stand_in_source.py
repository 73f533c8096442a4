"""Source that handlers take what they need from. It runs both in the sandbox and in CPython."""

STAND_IN_SOURCE = '''
import dataclasses as _dataclasses
import datetime as _dates
import decimal as _decimals


def _converted(given, kinds, nullable):
    """Strict mode says "not given" with null, so null counts only where None is allowed."""
    return {
        key: value if value is None or key not in kinds else kinds[key](value)
        for key, value in given.items()
        if value is not None or key in nullable
    }


def _record(given, kinds, nullable):
    return _converted({key: given[key] for key in kinds if key in given}, kinds, nullable)


def _as_is(value):
    return value


def _expect(value, kinds, name):
    if not isinstance(value, kinds):
        raise ValueError(f"{value!r} is not a valid {name}")
    return value


def _as_str(value):
    return _expect(value.value if type(value).__name__ == "_Member" else value, str, "string")


def _as_bool(value):
    return bool(_one_of(False, True)(value))


def _as_int(value):
    if not isinstance(value, str) and value != int(value):
        raise ValueError(f"{value!r} is not a valid integer")
    return int(value)


def _as_decimal(value):
    return _decimals.Decimal(str(value))


def _as_date(value):
    return value if type(value) is _dates.date else _dates.date.fromisoformat(value)


def _as_time(value):
    return value if type(value) is _dates.time else _dates.time.fromisoformat(value.upper())


def _as_datetime(value):
    return value if type(value) is _dates.datetime else _dates.datetime.fromisoformat(value.upper())


def _one_of(*options):
    def convert(value):
        if value not in options:
            raise ValueError(f"{value!r} is not one of {options}")
        return options[options.index(value)]

    return convert


def _or_none(kind):
    return lambda value: None if value is None else kind(value)


def _if_number(kind):
    return lambda value: kind(value) if type(value) in (int, float) else value


def _each(container, kind):
    return lambda items: container([kind(item) for item in _expect(items, (list, tuple, set), "list")])


def _in_order(*kinds):
    return lambda items: tuple([kind(item) for kind, item in zip(kinds, items, strict=True)])


def _entries(of_key, of_value):
    return lambda entries: {of_key(key): of_value(value) for key, value in entries.items()}


def next(items, *default):
    """The sandbox's own refuses a generator expression."""
    for item in items:
        return item
    if default:
        return default[0]
    raise StopIteration


class _Member:
    def __init__(self, owner, name, value, base):
        self._owner, self.name, self.value, self._base = owner, name, value, base

    def __eq__(self, other):
        if self._base == "Enum" or (isinstance(other, _Member) and other._base == "Enum"):
            return self is other
        return self.value == (other.value if isinstance(other, _Member) else other)

    def __hash__(self):
        return hash(self.name if self._base == "Enum" else self.value)

    def __index__(self):
        return self.value

    def __repr__(self):
        return f"<{self._owner}.{self.name}: {self.value!r}>"

    def __str__(self):
        return str(self.value) if self._base in ("StrEnum", "IntEnum") else f"{self._owner}.{self.name}"


class _Enum:
    """Stands in for an enum class, which the sandbox does not have."""

    def __init__(self, owner, base, values):
        self._owner, self._members, self._named = owner, [], {}
        for name, value in values.items():
            if value not in [member.value for member in self._members]:
                self._members.append(_Member(owner, name, value, base))
            self._named[name] = self(value)
            setattr(self, name, self(value))

    def __call__(self, value):
        for member in self._members:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {self._owner}")

    def __getitem__(self, name):
        return self._named[name]

    def __iter__(self):
        return iter(self._members)


class _Model:
    """Stands in for Pydantic's BaseModel, which the sandbox does not have."""

    _closed = False

    def __init__(self, **given):
        for key, (name, kind, default) in self._fields().items():
            if key not in given and default is None:
                raise ValueError(f"{key} is required")
            setattr(self, name, kind(given.pop(key)) if key in given else default())
        if given and self._closed:
            raise ValueError(f"{list(given)} are not permitted")

    def __iter__(self):
        return iter([(name, getattr(self, name)) for name, _kind, _default in self._fields().values()])

    def __eq__(self, other):
        return type(self) is type(other) and list(self) == list(other)

    def __str__(self):
        return " ".join([f"{name}={value!r}" for name, value in self])

    def __repr__(self):
        return type(self).__name__ + "(" + ", ".join([f"{name}={value!r}" for name, value in self]) + ")"

    def model_dump(self):
        return {name: _dumped(value) for name, value in self}


def _dumped(value):
    if isinstance(value, dict):
        return {key: _dumped(item) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)([_dumped(item) for item in value])
    if _dataclasses.is_dataclass(value):
        return {name: _dumped(getattr(value, name)) for name in value.__dataclass_fields__}
    return value.model_dump() if hasattr(value, "model_dump") else value


def _as_result(value):
    value = _dumped(value)
    if isinstance(value, dict):
        return {_as_result(key): _as_result(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_as_result(item) for item in value]
    return value.value if type(value).__name__ == "_Member" else value
'''
