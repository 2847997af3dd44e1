"""The kinds of value that settings and profiles share, and validation that reports every fault with its place."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args
from zoneinfo import ZoneInfo, available_timezones

from email_validator import validate_email
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidationInfo,
)

from alertd.config.document import Document, Place, Unquoted
from alertd.config.times import Window, duration
from alertd.text.language import LANGUAGES
from alertd.text.normalise import fold

T = TypeVar("T")  # for plain aliases: a `type` statement would put its own name into the schema


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, validate_default=True, str_strip_whitespace=True
    )


def typed(default: object) -> Any:
    """A default as it would be typed in the file. It goes through the same validation."""
    return default


def likely(word: str, choices: Iterable[str]) -> str:
    options = {fold(choice): choice for choice in choices}
    if close := get_close_matches(fold(word), options, 1):
        return f"did you mean {options[close[0]]}?"
    return f"choose from {', '.join(sorted(options.values()))}" if 0 < len(options) <= 25 else ""


def choose(word: str, choices: Iterable[str], kind: str) -> str:
    """The choice that `word` names, whatever its case."""
    options = {fold(choice): choice for choice in choices}
    if fold(word) not in options:
        raise ValueError("; ".join(filter(None, [f"there is no {kind} {word!r}", likely(word, options.values())])))
    return options[fold(word)]


def parsed(parse: Callable[[str], Any]) -> PlainValidator:
    def validate(value: object) -> Any:
        if not isinstance(value, str):
            raise ValueError("expected a single value")
        return parse(value)

    return PlainValidator(validate, json_schema_input_type=str)


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _listed_words(value: object) -> object:
    if isinstance(value, Unquoted) and (", " in value or ";" in value):
        raise ValueError(f'for several, write [{value.replace(";", ",")}]; for one phrase, "{value}"')
    return _listed(value)


def _zone(name: str) -> ZoneInfo:
    zones = available_timezones()
    city = [
        zone for zone in sorted(zones) if "/" in zone and zone.lower().endswith("/" + name.lower().replace(" ", "_"))
    ]
    if city and name not in zones and "/" not in name:
        raise ValueError(f"there is no time zone {name!r}; did you mean {city[0]}?")
    return ZoneInfo(choose(name.replace(" ", "_"), zones, "time zone"))


def address(text: str) -> str:
    """Intranet names such as root@localhost are fine, so the domain is checked for its form alone."""
    user, at, domain = text.rstrip(">").rpartition("<")[2].strip().rpartition("@")
    checked = validate_email(f"{user}{at}{domain}.org", check_deliverability=False, allow_smtputf8=False)
    return str(checked.ascii_email).removesuffix(".org")


def language(text: str) -> str:
    code = text.lower().replace("_", "-").partition("-")[0]
    return next((own for own, tags in LANGUAGES.items() if code in tags.split()), None) or choose(
        code, LANGUAGES, "language"
    )


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser()).absolute()


def one_line(text: str) -> str:
    if not 0 < len(text) <= 200:
        raise ValueError("a name has 1 to 200 characters")
    return " ".join(text.split())


Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
ManyWords = Annotated[tuple[T, ...], BeforeValidator(_listed_words)]
Caseless = Annotated[T, BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)]
Name = Annotated[str, AfterValidator(one_line)]
Zone = Annotated[ZoneInfo, parsed(_zone)]
Address = Annotated[str, parsed(address)]
Language = Annotated[str, parsed(language)]
Duration = Annotated[float, parsed(duration)]
Hours = Annotated[Window, parsed(Window.parse)]
LocalPath = Annotated[Path, AfterValidator(_beside_file)]


def sections_in(annotation: Any) -> list[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return [annotation]
    return [section for argument in get_args(annotation) for section in sections_in(argument)]


def _keys_at(model: type[Section], place: Place) -> list[str]:
    for key in place:
        if isinstance(key, str):
            model = sections_in(model.model_fields[key].annotation)[0]
    return [field.alias or name for name, field in model.model_fields.items()]


def validate[M: Section](
    model: type[M], data: object, document: Document, place: Place = (), **context: object
) -> M | None:
    """None if anything is wrong; each fault is then among the document's problems."""
    try:
        return model.model_validate(data, context={"folder": document.path.parent, **context})
    except ValidationError as failure:
        for error in failure.errors():
            message = error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden":
                message = f"unknown key; {likely(str(error['loc'][-1]), _keys_at(model, error['loc'][:-1]))}"
            elif error["type"] == "missing":
                message = "is missing; add it"
            elif error["type"] == "model_type":
                message = "expected indented lines of the form `key: value`"
            elif error["type"] == "string_type":
                message = "expected text; put a value that holds a colon in quotes"
            document.complain((*place, *error["loc"]), message)
        return None
