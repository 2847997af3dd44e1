"""Times faster-whisper (int8, batched, greedy), start-up aside. It runs in the peer's own environment."""

import json
import sys
import time

from faster_whisper import BatchedInferencePipeline, WhisperModel

model, path, cores = sys.argv[1:]
pipeline = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=int(cores)))
times = []
for _ in range(2):
    began = time.perf_counter()
    text = " ".join(segment.text for segment in pipeline.transcribe(path, language="en", beam_size=1, batch_size=8)[0])
    times.append(time.perf_counter() - began)
print(json.dumps({"seconds": min(times), "words": len(text.split())}))
