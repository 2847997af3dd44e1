"""Loads a peer, then times it on each file that standard input names. It runs in the peers' own environment."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

Transcriber = Callable[[str], tuple[str, float]]  # the text, and any seconds of start-up within the call
CORES = os.process_cpu_count()


def faster_whisper(model: str) -> Transcriber:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    pipeline = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=CORES))
    options = {"language": "en", "beam_size": 1, "batch_size": 8}
    return lambda path: (" ".join(segment.text for segment in pipeline.transcribe(path, **options)[0]), 0.0)


def whisper_cpp(model: str) -> Transcriber:
    def transcribe(path: str) -> tuple[str, float]:
        greedy = ["-bs", "1", "-bo", "1", "-nf"]
        command = ["whisper-cli", "-m", model, "-t", str(CORES), "-l", "en", *greedy, "-f", path]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        loading = float(re.findall(r"load time = +([\d.]+) ms", done.stderr)[0]) / 1000
        return re.sub(r"\[.*?\]", "", done.stdout), loading

    return transcribe


def transformers(model: str) -> Transcriber:
    """In pieces of 30 s, and in bfloat16 where the processor has it."""
    import torch
    from faster_whisper import decode_audio
    from transformers import AutoModelForTDT, AutoProcessor

    processor = AutoProcessor.from_pretrained(model)
    dtype = torch.bfloat16 if "bf16" in Path("/proc/cpuinfo").read_text() else torch.float32
    network = AutoModelForTDT.from_pretrained(model, dtype=dtype)

    def transcribe(path: str) -> tuple[str, float]:
        sound, size, texts = decode_audio(path), 30 * 16_000, []
        for first in range(0, len(sound), size):
            features = processor(sound[first : first + size], sampling_rate=16_000).to(dtype=dtype)
            tokens = network.generate(**features, return_dict_in_generate=True).sequences
            texts += processor.batch_decode(tokens, skip_special_tokens=True)
        return " ".join(texts), 0.0

    return transcribe


if __name__ == "__main__":
    kind, _, name = sys.argv[1].partition("=")
    peer = {"faster-whisper": faster_whisper, "whisper.cpp": whisper_cpp, "transformers": transformers}[kind](name)
    for line in sys.stdin:
        began = time.perf_counter()
        text, start_up = peer(line.rstrip("\n"))
        print(json.dumps([time.perf_counter() - began - start_up, text]), flush=True)
