"""Times each feature through each interface, on a small and a large input, and the peers beside it.

    python -m venv PEER && PEER/bin/pip install faster-whisper torch transformers librosa 'av<16'
    python -m benchmarks.speed DATA WORK --python PEER/bin/python \\
        --peer faster-whisper=base --peer faster-whisper=small --peer transformers=nvidia/parakeet-tdt-0.6b-v3 \\
        --peer whisper.cpp=ggml-base.bin

A faster-whisper model may be a folder; whisper.cpp's `whisper-cli` must be on the PATH. Inputs and archives are kept in
WORK. Run it on a machine that does nothing else.
"""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.speed import interfaces, race

parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("--python", help="that of the peers' environment")
parser.add_argument("--peer", action="append", default=[], metavar="KIND=MODEL", help="the first is raced three times")
parser.add_argument("--only", nargs="+", choices=["race", *interfaces.PARTS], default=["race", *interfaces.PARTS])
asked = parser.parse_args()
inputs = Inputs(asked.data.absolute(), asked.work.absolute())
for part in asked.only:
    race.run(inputs, asked.python, asked.peer) if part == "race" else interfaces.run(inputs, part)
