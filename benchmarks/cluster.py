"""A replay on a scheduler and two workers of one core each, beside the same replay on two local cores.

python -m benchmarks.cluster DATA
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import Inputs
from benchmarks.rig.cluster import cluster
from benchmarks.rig.daemon import Home


def main(data: Path, folder: Path) -> None:
    shows, home = sorted(data.glob("radio-shows/*.mp3")), Home(folder / "home", cores=2)
    Inputs(data, folder).watch_names(home)

    def replay(state: str) -> tuple[float, list[object]]:
        began = time.perf_counter()
        lines = home.lines("replay", *shows, "--json", "--state", state)
        return time.perf_counter() - began, lines

    local = replay("local")
    with cluster(folder) as nodes:
        nodes.start()
        home.configure(cluster=nodes.settings)
        spread = replay("spread")
    print(f"local {local[0]:.1f} s, cluster {spread[0]:.1f} s: {local[0] / spread[0]:.2f} of the local speed")
    print(f"{len(local[1])} segments, {'the same' if local[1] == spread[1] else 'NOT the same'} on both")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), Path(scratch))
