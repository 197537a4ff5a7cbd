"""How a setting is declared, checked, and described to the command line and the page."""

import csv
import datetime
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin, get_type_hints

from lloydlab.errors import BadInput

Part = TypeVar("Part", bound="Checked")
Kind = Literal["choice", "flag", "whole", "number", "text", "list", "columns", "numbers", "mapping", "lists"]

_KINDS: dict[object, Kind] = {
    Literal: "choice", bool: "flag", int: "whole", float: "number", str: "text", list: "list", dict: "mapping",
    datetime.date: "text",
}  # fmt: skip
IN_WORDS = "numbers", "mapping", "lists"
"""The kinds that a form or a command line spells out: whole numbers, a value for each column, a list for each."""
EVERY_COLUMN = "*"
MAX_SHORT_FORM = 5000  # Characters. Matching takes time in their square.
_hints = cache(get_type_hints)


def setting(default: object, help: str, **more: object) -> Any:
    """A field of a `Checked` dataclass. `more` holds pydantic's limits, such as `ge`, and fields of `Declared`."""
    metadata = {"description": help, **more}
    if isinstance(default, list | dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Checked:
    """A dataclass whose values are checked against its annotations, and converted to them, whenever one is made."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "use_attribute_docstrings": True}

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            # A default needs no check, which spares a quick command the import of pydantic.
            is_empty_default = (
                each.default_factory is not MISSING and type(value) is type(each.default_factory()) and not value
            )
            if value is not each.default and not is_empty_default:
                object.__setattr__(self, each.name, _checked(type(self), each.name, value))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a caller's names and values. None stands for the default, and a misspelt name is refused."""
        names = [each.name for each in fields(cls)]
        for name in sorted(map(str, given.keys() - names)):
            advice = [f"Did you mean {close}?" for close in get_close_matches(name, names, 1)] or ["Leave it out."]
            raise BadInput(f"There is no setting named {name[:60]!a}. {advice[0]}")
        for each in fields(cls):
            if each.default is each.default_factory is MISSING and given.get(each.name) is None:
                raise BadInput(f"{each.name} is missing. Give it a value.")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def only(self, kind: type[Part]) -> Part:
        """The settings that `kind` has too."""
        return kind.of({each.name: getattr(self, each.name, None) for each in fields(kind)})


@dataclass(frozen=True)
class Record(Checked):
    """An item of a setting's list. It may be given as its fields, or as one word: their JSON, or a short form."""

    EXAMPLE: ClassVar[str]

    @classmethod
    def given(cls, item: object) -> Self:
        found = item
        if isinstance(item, str) and item.startswith("{"):
            with suppress(ValueError, RecursionError):  # A column's name may start with a brace too.
                found = json.loads(item)
        if isinstance(found, str) and len(found) < MAX_SHORT_FORM:
            found = cls._fields_in(found.strip())
        if isinstance(found, dict):
            return cls.of(found)
        if not isinstance(found, cls):
            raise BadInput(f"{str(item)[:60]!a} cannot be understood. Write it like this: {cls.EXAMPLE}")
        return found

    def __str__(self) -> str:
        """The short form where it means the same, and otherwise JSON."""
        with suppress(BadInput):
            if self.given(self._short())._meaning() == self._meaning():
                return self._short()
        return json.dumps(vars(self), ensure_ascii=False, default=str)

    @classmethod
    def _fields_in(cls, word: str) -> dict[str, Any] | None:
        raise NotImplementedError

    def _short(self) -> str:
        raise NotImplementedError

    def _meaning(self) -> object:
        return self


def _checked(kind: type, name: str, value: Any) -> Any:
    from pydantic import ValidationError

    item = next(iter(get_args(_hints(kind)[name])), None)
    if isinstance(item, type) and issubclass(item, Record):
        return [item.given(each) for each in (value if isinstance(value, list | tuple) else [value])]
    try:
        return _adapter(kind, name).validate_python([value])[0]
    except ValidationError as error:
        if hasattr(value, "__array__") and (plain := value.__array__().tolist()) is not value:  # NumPy's or pandas'
            return _checked(kind, name, plain)
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))  # of a union, the member that got furthest
        shown = text if len(text := ascii(fault["input"])) < 60 else f"{text[:50]}..."
        is_part = any(isinstance(place, int) for place in fault["loc"][1:]) or (
            isinstance(value, dict) and len(fault["loc"]) > 1
        )
        verb = "holds" if is_part else "is"
        if fault["type"] in ("string_too_short", "string_too_long"):
            most = fault["ctx"].get("max_length")
            how = f"is too long. Keep it to {most} characters" if most else "is blank. Type at least one letter"
            raise BadInput(f"{'An entry of' if is_part else 'The'} {name} {how}.") from None
        wanted = fault["msg"].partition(" should")[2] or " be something else"
        raise BadInput(f"{name} {verb} {shown}, but it should{wanted}.") from None


@cache
def _adapter(kind: type, name: str) -> Any:
    from pydantic import Field, TypeAdapter

    (metadata,) = (each.metadata for each in fields(kind) if each.name == name)
    limits = {key: value for key, value in metadata.items() if key not in Declared.__annotations__}
    hint = get_type_hints(kind, include_extras=True)[name]
    # In a list, since pydantic takes no config for a dataclass by itself.
    listed: Any = list[Annotated[hint, Field(**limits)]]  # type: ignore[valid-type]
    return TypeAdapter(listed, config={"allow_inf_nan": False})


@dataclass(frozen=True)
class Declared:
    """What an option or a control is built from."""

    name: str
    default: Any
    help: str
    kind: Kind
    choices: list[str]
    minimum: float | None
    flags: tuple[str, ...]
    """At the command line: by default, the name with dashes."""
    label: str = ""
    """On the page."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Of the choices on the page, where their own names will not do."""
    only_with: tuple[str, object] | None = None
    """Another setting, and the value of it without which this one has no effect."""
    metavar: str | None = None

    def from_words(self, words: Sequence[str]) -> Any:
        """A value of a kind that is `IN_WORDS`. A word is JSON, `3,7`, `COLUMN=VALUE` or `COLUMN=A,B`."""
        parts = [self._from_word(word) for word in words]
        if self.kind == "numbers":
            return [number for part in parts for number in part]
        return {column: value for part in parts for column, value in part.items()}

    def _from_word(self, word: str) -> Any:
        if word.startswith("[" if self.kind == "numbers" else "{"):
            with suppress(ValueError, RecursionError):  # A column's name may start with a brace too.
                return json.loads(word)
        if self.kind == "numbers":
            return word.replace(",", " ").split()
        column, equals, value = word.partition("=") if self.kind == "lists" else word.rpartition("=")
        column, value = (column, value) if equals else (EVERY_COLUMN, word)
        if self.kind == "mapping":
            return {column: value}
        return {column: [item for row in csv.reader(value.splitlines(), skipinitialspace=True) for item in row]}

    def to_words(self, value: Any) -> list[str]:
        """The inverse of `from_words`: plain words where they give the same value, and otherwise JSON."""
        if self.kind == "numbers":  # In runs, since a system limits the length of one argument.
            return [",".join(map(str, value[start : start + 2000])) for start in range(0, len(value), 2000)]
        value = {column: each if self.kind == "lists" else str(each) for column, each in value.items()}
        words = [f"{column}={','.join(each) if self.kind == 'lists' else each}" for column, each in value.items()]
        return words if self.from_words(words) == value else [json.dumps(value, ensure_ascii=False)]


def declared(kind: type) -> dict[str, Declared]:
    found, hints = {}, _hints(kind)
    for each in fields(kind):
        name, given, hint = each.name, each.metadata, hints[each.name]
        if get_origin(hint) in (Union, UnionType):
            hint = next(member for member in get_args(hint) if member is not NoneType)
        derived: dict[str, Any] = {
            "default": each.default if each.default_factory is MISSING else each.default_factory(),
            "kind": _KINDS[get_origin(hint) or hint],
            "choices": list(get_args(hint)) if get_origin(hint) is Literal else [],
            "flags": ("--" + name.replace("_", "-"),),
        }
        own = {key: value for key, value in given.items() if key in Declared.__annotations__}
        found[name] = Declared(name, help=given["description"], minimum=given.get("ge"), **derived | own)
    return found
