"""A BERT sentence encoder as one graph: token ids in, their mean vector out."""

import json
from pathlib import Path

import numpy as np

from alertd.inference.graph import INT64, Graph, Weights


def build(source: Path, target: Path) -> None:
    w, g = Weights(source / "model.safetensors"), Graph(target / "encoder.onnx")
    config = json.loads((source / "config.json").read_text())
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    scale = np.float32((config["hidden_size"] // heads) ** -0.5)

    def dense(x: str, name: str) -> str:
        return g.linear(x, w[f"{name}.weight"], w[f"{name}.bias"])

    def add_and_norm(x: str, change: str, name: str) -> str:
        return g.norm(g.op("Add", x, dense(change, f"{name}.dense")), w, f"{name}.LayerNorm", epsilon)

    ids = g.input("ids", INT64, ["tokens"])
    places = w["embeddings.position_embeddings.weight"] + w["embeddings.token_type_embeddings.weight"][0]
    x = g.op(
        "Add", g.lookup(w["embeddings.word_embeddings.weight"], ids), g.op("Slice", places, [0], g.op("Shape", ids))
    )
    x = g.norm(x, w, "embeddings.LayerNorm", epsilon)
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        parts = ("query", scale), ("key", 1), ("value", 1)
        weight, bias = (
            np.concatenate([factor * w[f"{layer}.attention.self.{part}.{kind}"] for part, factor in parts])
            for kind in ("weight", "bias")
        )
        query, key, value = g.split(g.linear(x, weight, bias), 3)
        scores = g.op("MatMul", g.heads(query, heads), g.heads(key, heads, (1, 2, 0)))
        x = add_and_norm(x, g.attend(scores, value, heads), f"{layer}.attention.output")
        x = add_and_norm(x, g.op("Gelu", dense(x, f"{layer}.intermediate.dense")), f"{layer}.output")
    g.save(g.op("ReduceMean", x, [0], keepdims=0))
