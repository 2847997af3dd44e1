"""The model folder. A model appears in it by one rename, so it is either whole or absent."""

import importlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from alertd.records.errors import UsageError

log = logging.getLogger(__name__)
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Model:
    name: str  # of the module in this package that builds it
    repository: str
    revision: str
    layout: int  # raised whenever the graphs' inputs or results change

    def folder(self, cache: Path) -> Path:
        return cache / f"{self.name}-{self.revision[:8]}-{self.layout}"


SPEECH = Model("parakeet", "nvidia/parakeet-tdt-0.6b-v3", "541d1f99c6b0c3cd0b11a95167540bb8edefd82b", 1)
MEANING = Model(
    "minilm",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    1,
)
MODELS = (SPEECH, MEANING)


def default_cache() -> Path:
    return Path(os.environ.get("ALERTD_MODELS") or user_cache_path("alertd") / "models")


def ensure(model: Model, cache: Path) -> Path:
    """The built model's folder. Only if it is missing is anything written, or the hub called."""
    folder = model.folder(cache)
    if folder.is_dir():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{folder.name}.lock"):
            if not folder.is_dir():
                _build(model, _download(model), folder)
    except OSError as error:
        raise UsageError(f"{cache}: cannot build the model {model.repository} here: {error}") from error
    return folder


def hub_file(repository: str, name: str, revision: str | None = None) -> Path:
    from huggingface_hub import constants, hf_hub_download

    # The environment may set this to years, to mean "wait". The hub's HTTP client overflows past 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
    return Path(hf_hub_download(repository, name, revision=revision))


def _download(model: Model) -> Path:
    log.info("Fetching %s; this happens once", model.repository)
    try:
        paths = [hub_file(model.repository, name, model.revision) for name in _FILES]
    except Exception as error:  # the hub client passes on its HTTP library's own errors
        raise UsageError(
            f"cannot download {model.repository}: {str(error).splitlines()[0]}\n"
            "Without a network, run `alertd models fetch --models DIR` elsewhere, copy DIR here and pass --models DIR."
        ) from error
    return paths[0].parent


def _build(model: Model, source: Path, folder: Path) -> None:
    from alertd.inference.graph import write_probe

    log.info("Building %s as int8", model.repository)
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    importlib.import_module(f"{__package__}.{model.name}").build(source, partial)
    write_probe(partial)
    shutil.copyfile(source / "tokenizer.json", partial / "tokenizer.json")
    for path in partial.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
    partial.rename(folder)
