"""Reads a YAML file with every value as it was typed, and remembers the line of each."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

LARGEST_FILE = 1_000_000  # bytes
MOST_VALUES = 100_000  # with aliases expanded
DEEPEST = 20
_SPACING = re.compile(r"(?m)(?:^|(?<=[:-]))[ \xa0]+")  # text pasted from a page or a mail has no-break spaces
Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    file: Path
    line: int | None
    key: str
    message: str

    def __str__(self) -> str:
        return ": ".join(
            filter(None, [f"{self.file}:{self.line}" if self.line else str(self.file), self.key, self.message])
        )


class Unquoted(str):
    """A value typed without quotes."""


class _Refused(Exception):
    pass


@dataclass
class Document:
    path: Path
    text: str = ""
    data: dict[str, Any] | None = None  # None if the file could not be read
    problems: list[Problem] = field(default_factory=list)
    faulty: set[Place] = field(default_factory=set)
    _lines: dict[Place, int] = field(default_factory=dict)

    def complain(self, place: Place, message: str) -> None:
        known = next((place[:length] for length in range(len(place), -1, -1) if place[:length] in self._lines), ())
        key = next((part for part in reversed(place) if isinstance(part, str)), "")
        self.problems.append(Problem(self.path, self._lines.get(known), key, message))
        self.faulty.add(place)

    def _convert(self, node: Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > MOST_VALUES or len(place) > DEEPEST:
            raise _Refused(
                f"with its aliases expanded it passes the limit of {MOST_VALUES:,} values or {DEEPEST} levels"
            )
        if isinstance(node, ScalarNode):
            return node.value if node.style else Unquoted(node.value)
        if not isinstance(node, MappingNode):
            items = [item for item in node.value if item.value != ""]
            return [self._convert(item, (*place, index)) for index, item in enumerate(items)]
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value in node.value:
            if not isinstance(key_node, ScalarNode):
                raise _Refused(f"the key on line {key_node.start_mark.line + 1} is not a plain word")
            key = key_node.value
            if place[-1:] != ("sounds_like",):  # its keys are names
                key = "_".join(key.lower().replace("-", " ").split())
            first, self._lines[*place, key] = self._lines.get((*place, key)), key_node.start_mark.line + 1
            if key == "<<":
                merged = self._convert(value, (*place, key))
                for mapping in merged if isinstance(merged, list) else [merged]:
                    inherited = {**mapping, **inherited} if isinstance(mapping, dict) else inherited
            elif key in own:
                self.complain((*place, key), f"given twice, first on line {first}; join the two")
            elif not (isinstance(value, ScalarNode) and not value.style and value.value in ("", "~", "null")):
                own[key] = self._convert(value, (*place, key))
        return {**inherited, **own}


def _advice(line: str) -> str:
    if "\t" in line:
        return "indent with spaces, not tabs"
    if any(mark in line.partition(":")[2] for mark in "\"':#*@&%"):
        return "put a value that holds quotes or any of : # * @ & % inside single quotes"
    return "check the indentation and brackets here and on the line before"


def read(path: Path, text: str | None = None) -> Document:
    """From the file, or from `text` saved from it earlier."""
    document = Document(path)
    try:
        if text is None and path.stat().st_size > LARGEST_FILE:
            raise _Refused(f"larger than the limit of {LARGEST_FILE:,} bytes")
        document.text = path.read_text("utf-8-sig") if text is None else text
        parser = YAML(typ="base", pure=True)
        parser.max_depth = DEEPEST
        root = parser.compose(_SPACING.sub(lambda found: " " * len(found[0]), document.text))
        data = document._convert(root, ()) if root else {}
        if not isinstance(data, dict):
            raise _Refused("expected lines of the form `key: value`")
        document.data = data
    except MaxDepthExceededError:
        document.problems.append(Problem(path, None, "", f"nested deeper than the limit of {DEEPEST} levels"))
    except MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = "".join(document.text.splitlines()[number : number + 1])
        document.problems.append(Problem(path, number + 1, "", f"{error.problem}; {_advice(line)}"))
    except UnicodeDecodeError:
        document.problems.append(Problem(path, None, "", "not UTF-8 text; save it as UTF-8"))
    except OSError as error:
        document.problems.append(Problem(path, None, "", error.strerror or str(error)))
    except (_Refused, YAMLError) as error:
        document.problems.append(Problem(path, None, "", str(error).splitlines()[0]))
    return document
