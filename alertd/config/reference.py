"""The reference tables and the JSON Schema, both made from the classes that validate."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import PydanticUndefined

from alertd.config.fields import Section, sections_in
from alertd.config.profiles import Profile
from alertd.config.settings import Settings

_ROOTS: dict[str, type[Section]] = {"settings": Settings, "profile": Profile}
_SCALAR = {"type": ["string", "number", "boolean"]}  # an editor's YAML takes 007 and NO for a number and a truth value


def _as_typed(schema: Any) -> Any:
    """One value may stand for a list of one, and `daily 07:00` for `{when: daily 07:00}`."""
    if not isinstance(schema, dict):
        return [_as_typed(item) for item in schema] if isinstance(schema, list) else schema
    schema = {key: _as_typed(value) for key, value in schema.items() if key != "format"}
    if schema.get("$ref", "").endswith("/Delivery"):
        return {"anyOf": [schema, _SCALAR]}
    if schema.get("type") == "array":
        return {"description": schema.get("description", ""), "anyOf": [schema, schema["items"], {"type": "null"}]}
    if schema.get("title") == "Interest":
        schema.pop("required")
    return schema | _SCALAR if schema.get("type") == "string" else schema


def json_schema(kind: str) -> Any:
    return _as_typed(_ROOTS[kind].model_json_schema())


def _tables(section: type[Section], path: str, shown: set[type[Section]]) -> Iterator[str]:
    shown.add(section)
    yield from (f"### {path}", "", "| Key | Default | Meaning |", "|---|---|---|")
    for name, field in section.model_fields.items():
        plain = field.default not in (None, (), {}, PydanticUndefined)
        default = (
            f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`" if plain else ""
        )
        required = field.is_required() and "By default" not in (field.description or "")
        yield f"| `{field.alias or name}` | {'required' if required else default} | {field.description} |"
    for name, field in section.model_fields.items():
        for inner in (inner for inner in sections_in(field.annotation) if inner not in shown):
            yield from ("", *_tables(inner, f"`{name}`", shown))


def markdown(kind: str) -> str:
    return "\n".join(_tables(_ROOTS[kind], "Top level", set()))
