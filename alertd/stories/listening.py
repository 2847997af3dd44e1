"""What the sound says about a gap between sentences: pauses, BIC cuts, voices and jingles."""

from collections.abc import Sequence
from math import log
from statistics import median

import numpy as np
from msgspec import Struct, field

from alertd.audio.activity import runs
from alertd.audio.bic import Cut, Segmenter
from alertd.records.evidence import Sound
from alertd.records.units import FRAME_RATE
from alertd.stories.recurrence import Gallery
from alertd.stories.sentences import Sentence, voice_of

_SAME_VOICE = 0.75
_VOICE_SPAN = 5.0  # seconds on each side


class Listener(Struct):
    bic: Segmenter = field(default_factory=Segmenter)
    cuts: list[Cut] = []
    silences: list[tuple[float, float]] = []
    voices: Gallery = field(default_factory=Gallery)
    familiar: list[tuple[float, float]] = []  # each sentence's start, and how much its voice is the newscaster's
    usual_pauses: list[float] = []

    def feed(self, start: float, sound: Sound) -> list[Cut]:
        cuts = self.bic.feed(sound.cepstra)
        self.cuts += cuts
        for first, stop in runs(~np.frombuffer(sound.audible, np.bool_)):
            begins, ends = start + first / FRAME_RATE, start + stop / FRAME_RATE
            if self.silences and begins - self.silences[-1][1] < 0.05:
                begins = self.silences.pop()[0]
            if ends - begins > 0.1 or stop == len(sound.audible):
                self.silences.append((round(begins, 2), round(ends, 2)))
        return cuts

    def hear(self, sentence: Sentence) -> None:
        if sentence.end - sentence.start > 2 and (voice := voice_of([sentence])) is not None:
            self.familiar.append((sentence.start, self.voices.see(voice, sentence.start, sentence.end, _SAME_VOICE)))

    def forget(self, before: float) -> None:
        self.cuts = [cut for cut in self.cuts if cut.time > before]
        self.silences = [silence for silence in self.silences if silence[1] > before]
        self.familiar = [entry for entry in self.familiar if entry[0] > before]

    def silent(self, start: float, end: float) -> float:
        """Seconds."""
        return sum(max(0.0, min(end, stop) - max(start, first)) for first, stop in self.silences)

    def cues(self, left: Sequence[Sentence], right: Sequence[Sentence]) -> dict[str, float]:
        """To be asked once for each gap, in order: a pause is judged against those before it."""
        end, start = left[-1].end, right[0].start
        pause = log(0.3 + min(3.0, max(start - end, self.silent(end - 0.4, start + 0.2))))
        usual = median(self.usual_pauses or [pause])
        self.usual_pauses = [*self.usual_pauses[-30:], pause]
        strengths = [cut.strength for cut in self.cuts if end - 1 < cut.time < start + 1]
        found = {
            "pause": 2 * (pause - usual),
            "audio_cut": float(bool(strengths)),
            "jingle": min(max(start - end - self.silent(end, start) - 1.5, 0.0), 3.0),
            "song_edge": 3 * abs(left[-1].music - right[0].music),
        }
        before = voice_of([s for s in left if s.end > end - _VOICE_SPAN])
        after = voice_of([s for s in right if s.start < start + _VOICE_SPAN])
        if before is not None and after is not None:
            found["voice_change"] = 2 * (min(float(np.linalg.norm(before - after)), 1.5) - 0.6)
        was = [value for time, value in self.familiar if time < start][-1:]
        now = [value for time, value in self.familiar if time >= start][:1]
        if was and now and any(value for _, value in self.familiar):
            found["anchor_voice"] = now[0] - 1
            found["anchor_voice_returns"] = max(0.0, now[0] - was[0])
        return found
