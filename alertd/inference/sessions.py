"""Runs the graphs."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from alertd.inference.shapes import PROBE_WIDTH

onnxruntime.disable_telemetry_events()


class Session:
    """A graph that runs on its caller's thread. Many threads may call it at once, and share its weights."""

    def __init__(self, path: Path, *, guard: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a pattern is kept for each input length, and lengths vary
        options.log_severity_level = 3
        if guard and saturates(path.parent):
            options.add_session_config_entry("session.x64quantprecision", "1")  # u8 * u8: exact, at half the speed
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        results: list[NDArray[Any]] = self._session.run(self._outputs, inputs)
        return results


@cache
def saturates(folder: Path) -> bool:
    """Whether int8 products overflow here. An x86 processor without VNNI adds pairs of them in 16 bits."""
    sums = Session(folder / "probe.onnx", guard=False)(ones=np.ones((PROBE_WIDTH, PROBE_WIDTH), np.float32))[0]
    return not np.allclose(sums, PROBE_WIDTH, rtol=0.01)
