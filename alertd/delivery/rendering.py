"""Jinja2, set up for mails, reports and pages alike."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, StrictUndefined, pass_context, select_autoescape
from jinja2.runtime import Context

from alertd.records.units import DAY, clock

MAIL_TEMPLATES = Path(__file__).parent / "templates"


def local(time: float, zone: ZoneInfo, layout: str = "%a %-d %b %Y, %H:%M %Z") -> str:
    return datetime.fromtimestamp(time, zone).strftime(layout)


@pass_context
def _local(context: Context, time: float, *layout: str) -> str:
    return local(time, context["zone"], *layout)


def length(seconds: float) -> str:
    for unit, size in (("days", DAY), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@lru_cache(maxsize=8)
def environment(*folders: Path | None) -> Environment:
    """A template in an earlier folder replaces one of the same name in a later."""
    jinja = Environment(
        loader=ChoiceLoader([FileSystemLoader(folder) for folder in (*folders, MAIL_TEMPLATES) if folder]),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(clock=clock, local=_local, length_of_time=length, counted=counted)
    return jinja
