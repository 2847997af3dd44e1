"""A block's sound, in the forms that several stages share."""

from dataclasses import dataclass

from alertd.audio.activity import Mask, voice_activity
from alertd.audio.spectra import Floats, power_spectra
from alertd.records.evidence import Block
from alertd.records.units import HOP, SAMPLE_BYTES


@dataclass(frozen=True)
class Signal:
    start: float
    power: Floats
    voiced: Mask
    frames: int  # the block's own; the rest are its tail

    @classmethod
    def of(cls, block: Block) -> Signal:
        pcm = block.pcm + block.tail
        return cls(block.start, power_spectra(pcm), voice_activity(pcm), len(block.pcm) // (HOP * SAMPLE_BYTES))
