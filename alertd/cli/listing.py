"""Standard output: stories and search results, for people and for programs."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from shutil import get_terminal_size
from textwrap import fill
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.table import Table
from rich.text import Text

from alertd.archive import export
from alertd.archive.export import HitRow, Row, StoryRow
from alertd.archive.search import Result
from alertd.cli.console import harmless
from alertd.delivery.rendering import local
from alertd.records.alerts import Alert, Outcome
from alertd.records.units import clock


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(harmless(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 160)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _methods(methods: Sequence[tuple[str, float, float]]) -> list[dict[str, object]]:
    return [{"method": name, "score": score, "weight": weight} for name, score, weight in methods]


def outcome_json(outcome: Outcome, *, explain: bool) -> dict[str, object]:
    row = asdict(StoryRow.of(outcome.story))
    row["alerts"] = [
        {
            "profile": m.profile,
            "interest": m.interest,
            "score": m.score,
            "hits": [asdict(HitRow.of(hit)) for hit in m.hits],
        }
        for m in outcome.matches
        if m.matched and m.held_back != "advert"
    ]
    if explain:
        ranked = sorted(outcome.topics.items(), key=lambda topic: -topic[1].score)
        row["topics"] = [
            {"name": name, "score": round(v.score, 5), "methods": _methods(v.methods)} for name, v in ranked
        ]
        row["interests"] = [
            {
                "profile": m.profile,
                "interest": m.interest,
                "score": m.score,
                "matched": m.matched,
                "why": m.why,
                "methods": _methods(m.methods),
            }
            for m in outcome.matches
        ]
    return row


def _quote(alert: Alert) -> str:
    return " ".join(f"*{text}*" if is_hit else text for quote in alert.quotes[:1] for text, is_hit in quote.parts)


def _remarks(alert: Alert) -> str:
    return "".join(f"; {'possibly ' * hit.doubtful}{hit.term}, as “{hit.heard}”" for hit in alert.notable_hits)


def print_outcome(outcome: Outcome, *, explain: bool) -> None:
    story, width = outcome.story, min(get_terminal_size().columns, 110)
    place = f"{clock(story.start)}-{clock(story.end)}" if story.end else story.recording.source
    labels = [
        *([story.kind] if story.kind != "story" else [name for name, _ in story.topics]),
        *(["repeat"] if story.repeat_of else []),
    ]
    lines = [f"{place:>11}  {story.title or '(no words)'}" + (f"  [{', '.join(labels)}]" if labels else "")]
    for alert in outcome.alerts:
        held = f" (held back: {alert.match.held_back})" if alert.match.held_back else ""
        lines.append(
            f"{'':13}ALERT {alert.match.profile}/{alert.match.interest}{held}: {alert.match.why}{_remarks(alert)}"
        )
        lines.append(fill(_quote(alert), width, initial_indent=" " * 15, subsequent_indent=" " * 15))
    for match in outcome.matches if explain else ():
        methods = "".join(f"; {name} {score:.2f} (weight {weight:.2f})" for name, score, weight in match.methods)
        lines.append(f"{'':13}{match.profile}/{match.interest} {match.score:.2f}: {match.why}{methods}")
    print(harmless("\n".join(lines)), flush=True)


def print_results(results: Iterable[Result], layout: str, zone: ZoneInfo, *, reasons: bool = False) -> int:
    """How many stories there were."""
    count = 0

    def found() -> Iterable[tuple[Alert, str | None]]:
        nonlocal count
        for result in results:
            count += 1
            yield from ((alert, result.caveat) for alert in result.alerts)

    def cells(alert: Alert, caveat: str | None) -> list[str]:
        when = local(alert.aired, zone, "%Y-%m-%d %H:%M") if alert.aired else clock(alert.at)
        notes = (
            f"{alert.match.interest}: {alert.match.why}" * reasons + _remarks(alert) + f"; {caveat}" * bool(caveat)
        ).lstrip("; ")
        return [
            alert.story or "",
            when,
            alert.channel,
            "\n".join(filter(None, [alert.title, _quote(alert), notes and f"({notes})"])) + "\n",
        ]

    if layout == "json":
        for alert, caveat in found():
            print_json(asdict(Row.of(alert, zone, caveat)))
    elif layout == "csv":
        sys.stdout.writelines(export.csv_lines(Row.of(alert, zone, caveat) for alert, caveat in found()))
    elif rows := [cells(*entry) for entry in found()]:
        print_table(["Story", "When", "Channel", "What"], rows)
    return count
