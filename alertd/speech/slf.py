"""HTK's Standard Lattice Format."""

import re

from alertd.records.lattice import Lattice
from alertd.speech.lattice import posteriors


def _escaped(text: str) -> str:
    return re.sub(
        r"""[\\'"\s]""", lambda found: "\\" + (found[0] if found[0].strip() else f"{ord(found[0]):03o}"), text
    )


def render(lattice: Lattice, name: str) -> str:
    """`a` is the transducer's natural log probability, and `p` the arc's posterior."""
    times = [0.0] * lattice.nodes
    for arc in lattice.arcs:
        times[arc.source] = max(times[arc.source], arc.start) if arc.word else times[arc.source]
    for arc in lattice.arcs:
        times[arc.target] = max(times[arc.target], times[arc.source], arc.end if not times[arc.target] else 0.0)
    lines = [
        "VERSION=1.0",
        f"UTTERANCE={_escaped(name)}",
        f"start=0 end={lattice.nodes - 1}",
        f"N={lattice.nodes} L={len(lattice.arcs)}",
    ]
    lines += [f"I={node} t={time:.2f}" for node, time in enumerate(times)]
    for number, (arc, posterior) in enumerate(zip(lattice.arcs, posteriors(lattice), strict=True)):
        word = _escaped(arc.word) or "!NULL"
        lines.append(f"J={number} S={arc.source} E={arc.target} W={word} a={arc.score:.4f} l=0.0 p={posterior:.4f}")
    return "\n".join(lines) + "\n"
