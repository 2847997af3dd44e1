"""Transcribes files, with no archive."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from alertd.ingest import cutter
from alertd.ingest.files import printable
from alertd.media import subtitles
from alertd.media.decode import MediaFile
from alertd.media.probe import Preference
from alertd.pipeline.engine import Engine
from alertd.pipeline.workers import WorkerLost
from alertd.records.errors import InputError, about
from alertd.records.evidence import Word
from alertd.records.lattice import Lattice
from alertd.records.progress import Progress
from alertd.speech import slf
from alertd.speech.lattice import joined
from alertd.speech.transcriber import Heard, repeated
from alertd.text.words import sentences, text_of


@dataclass
class Transcript:
    path: Path
    words: list[Word] = field(default_factory=list)
    lattices: list[Lattice] = field(default_factory=list)  # of its blocks
    failed: bool = False

    def add(self, heard: Heard, *, keep_lattice: bool) -> None:
        skipped = repeated(self.words, heard.words)
        self.words += heard.words[skipped:]
        if keep_lattice:
            until = (heard.words[skipped - 1].start + heard.words[skipped - 1].end) / 2 if skipped else -1.0
            arcs = tuple(replace(arc, word="") if arc.start < until else arc for arc in heard.lattice.arcs)
            self.lattices.append(Lattice(heard.lattice.nodes, arcs))

    def render(self, layout: str) -> str:
        if layout == "json":
            words = [{"word": w.text, "start": w.start, "end": w.end, "confidence": w.confidence} for w in self.words]
            return json.dumps({"source": printable(self.path), "text": text_of(self.words), "words": words}) + "\n"
        if layout == "slf":
            return slf.render(joined(self.lattices), printable(self.path.stem))
        if layout == "txt":
            return "".join(text_of(self.words[first:stop]) + "\n" for first, stop in sentences(self.words))
        return subtitles.render(self.words, layout)


_Planned = tuple[Transcript, Future[Heard], Progress] | Transcript | InputError


def _plan(engine: Engine, paths: Iterable[Path | InputError], language: str | None) -> Iterator[_Planned]:
    for path in paths:
        if isinstance(path, InputError):
            yield path
            continue
        try:
            file, transcript = MediaFile(path, Preference(language)), Transcript(path)
            for block in cutter.cut(file.sound()):
                yield transcript, engine.hear(block, language), Progress(path, block.end, file.tracks.duration)
            yield transcript
            if file.damage:
                raise InputError(file.damage)
        except InputError as error:
            yield about(path, error)


def transcribe(
    engine: Engine, paths: Iterable[Path | InputError], language: str | None = None, *, lattices: bool = False
) -> Iterator[Transcript | Progress | InputError]:
    for item in engine.ahead(_plan(engine, paths, language)):
        if not isinstance(item, tuple):
            yield from [] if isinstance(item, Transcript) and item.failed else [item]
        elif not item[0].failed:
            try:
                item[0].add(item[1].result(), keep_lattice=lattices)
                yield item[2]
            except WorkerLost as error:
                item[0].failed = True
                yield about(item[0].path, error)
