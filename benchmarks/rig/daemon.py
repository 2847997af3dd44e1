"""A folder with settings and profiles, and `alertd run` in it."""

import json
import os
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from alertd.store.database import Database
from benchmarks.rig.basics import ALERTD, free_port


class Home:
    def __init__(self, folder: Path, **settings: object) -> None:
        self.folder, self.state, self.log = folder, folder / "state", folder / "log"
        self.web = {"listen": f"127.0.0.1:{free_port()}", "metrics": f"127.0.0.1:{free_port()}"}
        self.settings: dict[str, object] = {"timezone": "UTC", "web": self.web, "keep": {"free": "1MB"}}
        self.program = ALERTD
        self.process: psutil.Popen | None = None
        (folder / "profiles").mkdir(parents=True, exist_ok=True)
        self.configure(**settings)

    @property
    def url(self) -> str:
        return f"http://{self.web['listen']}"

    @property
    def port(self) -> int:
        return int(self.web["listen"].rpartition(":")[2])

    def configure(self, **settings: object) -> None:
        self.settings |= settings
        (self.folder / "alertd.yaml").write_text(json.dumps(self.settings, indent=1))

    def profile(self, name: str, *interests: object, **more: object) -> None:
        (self.folder / f"profiles/{name}.yaml").write_text(
            json.dumps({"email": f"{name}@example.org", "interests": interests, **more}, indent=1)
        )

    def call(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*ALERTD, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True)

    def lines(self, *arguments: object) -> list[Any]:
        """The JSON that a successful command prints."""
        done = self.call(*arguments)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def rows(self, sql: str, *values: object) -> list[Any]:
        with Database(self.state) as db:
            return db.rows(sql, *values)

    def start(self, *command: object, environment: Mapping[str, str] | None = None) -> Self:
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                [*self.program, *map(str, command or ["run"])],
                cwd=self.folder,
                stdout=log,
                stderr=log,
                env={**os.environ, **(environment or {})},
            )
        return self

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)] if self.process else []
        return []

    def memory(self) -> int:
        """Bytes in all its processes, with shared pages counted once."""
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total

    def cores_over(self, wait: Callable[[], object]) -> dict[str, float]:
        """The cores kept busy meanwhile, by the main process, its lasting ffmpegs, its workers and its short jobs."""

        def used() -> Counter[str]:
            seconds: Counter[str] = Counter()
            for process in self.family():
                with suppress(psutil.Error):
                    kind = "main" if process is self.process else "ffmpeg" if "ffmpeg" in process.name() else "workers"
                    seconds[kind] += round(1000 * sum(process.cpu_times()[:2]))
                    seconds["short jobs"] += round(1000 * sum(process.cpu_times()[2:4]))
            return seconds

        before, began = used(), time.monotonic()
        wait()
        return {kind: spent / 1000 / (time.monotonic() - began) for kind, spent in (used() - before).items()}

    def stop(self, *, kill: bool = False) -> int | None:
        process, self.process = self.process, None
        if not process:
            return None
        with suppress(psutil.NoSuchProcess):
            (process.kill if kill else process.terminate)()
        return process.wait(30)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(kill=True)


def survivors(processes: list[psutil.Process]) -> list[psutil.Process]:
    def lives(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return list(filter(lives, processes))
