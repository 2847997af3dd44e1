"""Asks the transducer what follows some tokens at a step. Searches of one utterance share the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from alertd.audio.spectra import Floats
from alertd.inference.shapes import BLANK
from alertd.speech.model import SpeechModel
from alertd.speech.utterance import Utterance

Answer = tuple[Floats, int]  # each token's log probability, and the likeliest duration


@dataclass(slots=True, eq=False)
class History:
    """A sequence of tokens. The predictor takes in the last one only when the sequence is first asked about."""

    state: Floats
    pending: int = BLANK
    longer: dict[int, History] = field(default_factory=dict)
    answers: dict[int, Answer] = field(default_factory=dict)  # by step

    def then(self, token: int) -> History:
        return self if token == BLANK else self.longer.setdefault(token, History(self.state, token))


class Scorer:
    def __init__(self, model: SpeechModel, utterance: Utterance) -> None:
        self.model, self.utterance, self.start = model, utterance, History(model.start_state)

    def ask(self, histories: Sequence[History], step: int) -> list[Answer]:
        new = [history for history in dict.fromkeys(histories) if step not in history.answers]
        if stale := [history for history in new if history.pending != BLANK]:
            states = self.model.predict([h.pending for h in stale], np.array([h.state for h in stale]))
            for history, state in zip(stale, states, strict=True):
                history.state, history.pending = state, BLANK
        if new:
            scores, durations = self.model.join(self.utterance.vectors[step], np.array([h.state for h in new]))
            for history, row, duration in zip(new, scores, durations.argmax(axis=1).tolist(), strict=True):
                history.answers[step] = row, duration
        return [history.answers[step] for history in histories]
