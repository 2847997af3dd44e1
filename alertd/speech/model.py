"""The transducer's three networks and its vocabulary."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Tokenizer

from alertd.audio.spectra import Floats
from alertd.inference.sessions import Session
from alertd.inference.shapes import BLANK, TOKENS, WIDTH


class SpeechModel:
    def __init__(self, folder: Path) -> None:
        self._encoder, self._predictor, self._joint = (
            Session(folder / f"{name}.onnx") for name in ("encoder", "predictor", "joint")
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        pieces = [self._tokenizer.id_to_token(token) or "" for token in range(TOKENS)]
        #: Each token's text. One that begins a word begins with a space; control tokens are empty.
        self.pieces = ["" if len(p) > 1 and p.startswith("<") else p.replace("▁", " ") for p in pieces]
        self.start_state = self.predict([BLANK], np.zeros((1, 5 * WIDTH), np.float32))[0]

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, mels: Floats) -> Floats:
        """A vector for every eight frames."""
        normalised = (mels - mels.mean(axis=0)) / (mels.std(axis=0, ddof=1) + 1e-5)
        return self._encoder(mels=normalised[None, None])[0]

    def predict(self, tokens: ArrayLike, states: Floats) -> Floats:
        """Each state after its token."""
        return self._predictor(tokens=np.asarray(tokens, np.int64), states=states)[0]

    def join(self, encoded: Floats, states: Floats) -> tuple[Floats, Floats]:
        """Log probabilities of the next token, and of moving on by 0 to 4 steps. The arguments broadcast to rows."""
        tokens, durations = self._joint(sums=(encoded + states[..., :WIDTH]).reshape(-1, WIDTH))
        return tokens, durations
