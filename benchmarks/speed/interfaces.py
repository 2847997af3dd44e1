"""Each interface from start to exit, as users call it, with inputs that grow tenfold."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from alertd.records.units import RATE
from benchmarks import archive
from benchmarks.data import rows, seconds_of
from benchmarks.inputs import Inputs
from benchmarks.rig import servers
from benchmarks.rig.basics import eventually, is_listening
from benchmarks.rig.daemon import Home
from benchmarks.speed import stages


@contextmanager
def _measured(label: str, home: Home, *command: object, media: float = 0) -> Iterator[None]:
    """Starts a command, and reports on it when the body has waited for it."""
    peak, over, samples, began = [0], Event(), home.folder / "samples", time.perf_counter()
    process = home.start(*command).process

    def watch_memory() -> None:
        while not over.wait(1):
            peak.append(home.memory())

    Thread(target=watch_memory).start()
    with stages.sampling(process.pid if process else 0, samples):
        try:
            yield
        finally:
            over.set()
        seconds = time.perf_counter() - began
    pace = f" ({media / seconds:.1f} times real time)" * bool(media)
    print(f"{label}: {seconds:.1f} s{pace}, {max(peak) / 1e9:.2f} GB; {stages.shares(samples)}", flush=True)
    home.stop()


def _command(label: str, home: Home, *command: object, media: float = 0) -> None:
    with _measured(label, home, *command, media=media):
        if not home.process or home.process.wait():
            raise RuntimeError(home.log.read_text()[-2000:])


def transcribe(inputs: Inputs, home: Home) -> None:
    for length in (10, 1200):
        _command(f"transcribe {length} s", home, "transcribe", inputs.radio(3000, length), media=length)


def radio(inputs: Inputs, home: Home) -> None:
    inputs.watch_names(home)
    for length in (10, 300, 3000):
        _command(f"replay {length} s", home, "replay", inputs.radio(3000, length), "--state", length, media=length)


def tv(inputs: Inputs, home: Home) -> None:
    inputs.watch_names(home)
    for audio in (inputs.radio(3000, 10), inputs.readings):
        length = round(seconds_of(audio))
        _command(f"replay {length} s of TV", home, "replay", inputs.tv(audio), "--state", length, media=length)


def _texts(inputs: Inputs, home: Home, count: int) -> Path:
    found = rows(inputs.data / "topic-corpora/general-news.jsonl.gz")
    (path := home.folder / f"{count}.jsonl").write_text(
        "\n".join(map(json.dumps, found[:: len(found) // count][:count]))
    )
    return path


def profiles(inputs: Inputs, home: Home) -> None:
    for count in (100, 1000):
        inputs.subscribe(home, count)
        _command(f"replay 300 s for {count} profiles", home, "replay", inputs.radio(3000, 300), "--state", count)


def train(inputs: Inputs, home: Home) -> None:
    for count in (190, 1900):
        _command(f"train topics on {count} texts", home, "train", "topics", _texts(inputs, home, count))
    shows = sorted(inputs.data.glob("radio-shows/short-*.mp3"))
    _command("train stories on two shows", home, "train", "stories", *shows)


def daemon(inputs: Inputs, home: Home) -> None:
    """Each stream sends five minutes at once, and then plays on. Afterwards the daemon is left with no channel."""
    inputs.watch_names(home)
    for count in (1, 4):
        with ExitStack() as stack:
            played = [inputs.radio(3000 + 600 * number, 600).read_bytes() for number in range(count)]
            urls = [stack.enter_context(servers.from_the_start(data, 300)).url for data in played]
            home.configure(channels=[{"name": url, "url": url} for url in urls])
            with _measured(f"run with {count} streams", home, "run", media=285 * count):
                analysed = f"SELECT count(*) FROM recordings WHERE NOT finished AND position > {282 * RATE}"
                eventually(lambda: is_listening(home.port) and home.rows(analysed) == [(count,)], 300)  # noqa: B023
    home.configure(channels=[])
    home.start()
    eventually(lambda: is_listening(home.port) and not home.rows("SELECT 1 FROM recordings WHERE NOT finished"))
    time.sleep(10)
    print(f"an idle daemon: {sum(home.cores_over(lambda: time.sleep(30)).values()):.2%} of a core", flush=True)


def stored(inputs: Inputs, _: Home) -> None:
    for hours in (1000, 10_000):
        with archive.built(inputs, hours) as home:
            _command(f"search {hours} hours", home, "search", "Gaza", "--no-audio")
            _command(f"preview {hours} hours", home, "preview", "desk", "--no-audio")
            archive.time_answers(home, hours)


PARTS: dict[str, Callable[[Inputs, Home], None]] = {
    part.__name__: part for part in (transcribe, radio, tv, profiles, train, daemon, stored)
}


def run(inputs: Inputs, part: str) -> None:
    with TemporaryDirectory() as folder, Home(Path(folder)) as home:
        PARTS[part](inputs, home)
