"""Parakeet TDT as three graphs: the FastConformer encoder, the LSTM predictor and the joint network."""

import json
from pathlib import Path

import numpy as np

from alertd.inference.graph import FLOAT, INT64, Array, Graph, Weights
from alertd.inference.shapes import MAX_ENCODER_STEPS, MELS, TOKENS, WIDTH


def build(source: Path, target: Path) -> None:
    weights = Weights(source / "model.safetensors")
    config = json.loads((source / "config.json").read_text())["encoder_config"]
    _encoder(Graph(target / "encoder.onnx"), weights, config["num_hidden_layers"], config["num_attention_heads"])
    _predictor(Graph(target / "predictor.onnx"), weights)
    _joint(Graph(target / "joint.onnx"), weights)


def _encoder(g: Graph, w: Weights, layers: int, heads: int) -> None:
    x = _subsample(g, w, g.input("mels", FLOAT, [1, 1, "frames", MELS]))
    steps = g.op("Shape", x, end=1)
    window = g.op("Sub", [MAX_ENCODER_STEPS - 1], steps), g.op("Add", [MAX_ENCODER_STEPS - 1], steps)
    for index in range(layers):
        layer = f"encoder.layers.{index}"
        x = g.op("Add", x, _feed_forward(g, w, x, layer, 1))
        x = g.op("Add", x, _attention(g, w, x, layer, heads, steps, window))
        x = g.op("Add", x, _convolution(g, w, x, layer))
        x = g.op("Add", x, _feed_forward(g, w, x, layer, 2))
        x = g.norm(x, w, f"{layer}.norm_out")
    g.save(g.linear(x, w["encoder_projector.weight"], w["encoder_projector.bias"]))


def _subsample(g: Graph, w: Weights, x: str) -> str:
    def convolve(x: str, index: int, channels: slice = slice(None)) -> str:
        kernel, bias = (w[f"encoder.subsampling.layers.{index}.{part}"][channels] for part in ("weight", "bias"))
        shape = {"strides": (2, 2), "pads": (1, 1, 1, 1), "group": len(kernel) if index else 1}
        return g.op("Conv", x, kernel, bias, **(shape if kernel.shape[-1] > 1 else {}))

    # A few channels at a time: the first layer's whole output is 50 MB, and would push all else out of the cache.
    parts = [slice(first, first + 16) for first in range(0, len(w["encoder.subsampling.layers.0.bias"]), 16)]
    x = g.op("Concat", *(convolve(g.op("Relu", convolve(x, 0, part)), 2, part) for part in parts), axis=1)
    x = g.op("Relu", convolve(convolve(g.op("Relu", convolve(x, 3)), 5), 6))
    x = g.op("Reshape", g.op("Transpose", x, perm=(2, 0, 1, 3)), [0, -1])
    return g.linear(x, w["encoder.subsampling.linear.weight"], w["encoder.subsampling.linear.bias"])


def _silu(g: Graph, x: str) -> str:
    return g.op("Mul", x, g.op("Sigmoid", x))


def _feed_forward(g: Graph, w: Weights, x: str, layer: str, number: int) -> str:
    name = f"{layer}.feed_forward{number}"
    hidden = g.linear(g.norm(x, w, f"{layer}.norm_feed_forward{number}"), w[f"{name}.linear1.weight"])
    return g.linear(_silu(g, hidden), 0.5 * w[f"{name}.linear2.weight"])


def _position_keys(projection: Array, heads: int) -> Array:
    """[head, distance, depth] for distances from +max down to -max. They depend on no input."""
    width = len(projection)
    distances = np.arange(MAX_ENCODER_STEPS - 1, -MAX_ENCODER_STEPS, -1)
    angles = np.outer(distances, 10_000.0 ** (-np.arange(0, width, 2) / width))
    sinusoids = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, width).astype(np.float32)
    return np.asarray(projection @ sinusoids.T).reshape(heads, width // heads, -1).transpose(0, 2, 1)


def _attention(g: Graph, w: Weights, x: str, layer: str, heads: int, steps: str, window: tuple[str, str]) -> str:
    name = f"{layer}.self_attn"
    scale = np.float32(w[f"{name}.bias_u"].shape[1] ** -0.5)
    fused = np.vstack([scale * w[f"{name}.q_proj.weight"], w[f"{name}.k_proj.weight"], w[f"{name}.v_proj.weight"]])
    query, key, value = g.split(g.linear(g.norm(x, w, f"{layer}.norm_self_att"), fused), 3)
    query = g.heads(query, heads)
    by_content, by_position = (g.op("Add", query, scale * w[f"{name}.bias_{kind}"][:, None]) for kind in "uv")
    keys = g.op("Slice", _position_keys(w[f"{name}.relative_k_proj.weight"], heads), *window, [1])
    # Row i of [steps, 2 steps] needs its columns from steps - i on: read it again in rows that are one shorter.
    flat = g.op("Reshape", g.op("MatMul", by_position, g.op("Transpose", keys, perm=(0, 2, 1))), [heads, -1])
    skewed = g.op("Reshape", g.op("Slice", flat, steps, [2**31], [1]), g.op("Concat", [heads], steps, [-1], axis=0))
    content = g.op("MatMul", by_content, g.heads(key, heads, (1, 2, 0)))
    scores = g.op("Add", content, g.op("Slice", skewed, [0], steps, [2]))
    return g.linear(g.attend(scores, value, heads), w[f"{name}.o_proj.weight"])


def _convolution(g: Graph, w: Weights, x: str, layer: str) -> str:
    name = f"{layer}.conv"
    value, gate = g.split(g.linear(g.norm(x, w, f"{layer}.norm_conv"), w[f"{name}.pointwise_conv1.weight"]), 2)
    gain = w[f"{name}.norm.weight"] / np.sqrt(w[f"{name}.norm.running_var"] + 1e-5)
    bias = w[f"{name}.norm.bias"] - gain * w[f"{name}.norm.running_mean"]
    kernel = (w[f"{name}.depthwise_conv.weight"] * gain[:, None, None])[:, :, None]
    # As a two-dimensional convolution between transposes, which the runtime turns into its blocked kernel.
    x = g.op("Reshape", g.op("Mul", value, g.op("Sigmoid", gate)), [1, 1, -1, len(kernel)])
    reach = kernel.shape[-1] // 2
    x = g.op("Conv", g.op("Transpose", x, perm=(0, 3, 1, 2)), kernel, bias, group=len(kernel), pads=(0, reach) * 2)
    x = g.op("Reshape", g.op("Transpose", x, perm=(0, 2, 3, 1)), [-1, len(kernel)])
    return g.linear(_silu(g, x), w[f"{name}.pointwise_conv2.weight"])


def _predictor(g: Graph, w: Weights) -> None:
    """A state is five vectors side by side: the output, then hidden and cell state of each layer."""
    x = g.op("Gather", w["decoder.embedding.weight"], g.input("tokens", INT64, ["rows"]))
    _, *before = g.split(g.input("states", FLOAT, ["rows", 5 * WIDTH]), 5)
    after = []
    for layer, (hidden, cell) in enumerate((before[:2], before[2:])):
        name = f"decoder.lstm.{{}}_l{layer}".format
        own = g.linear(hidden, w[name("weight_hh")], w[name("bias_hh")] + w[name("bias_ih")])
        enter, keep, new, leave = g.split(g.op("Add", g.linear(x, w[name("weight_ih")]), own), 4)
        cell = g.op("Mul", g.op("Sigmoid", keep), cell)
        cell = g.op("Add", cell, g.op("Mul", g.op("Sigmoid", enter), g.op("Tanh", new)))
        x = g.op("Mul", g.op("Sigmoid", leave), g.op("Tanh", cell))
        after += [x, cell]
    output = g.linear(x, w["decoder.decoder_projector.weight"], w["decoder.decoder_projector.bias"])
    g.save(g.op("Concat", output, *after, axis=1))


def _joint(g: Graph, w: Weights) -> None:
    """From the sum of encoder and predictor outputs to log probabilities of tokens and of durations."""
    hidden = g.op("Relu", g.input("sums", FLOAT, ["rows", WIDTH]))
    bias = w["joint.head.bias"]
    tokens, durations = g.many(
        "Split", 2, g.linear(hidden, w["joint.head.weight"], bias), [TOKENS, len(bias) - TOKENS], axis=1
    )
    g.save(g.op("LogSoftmax", tokens, axis=1), g.op("LogSoftmax", durations, axis=1))
