from pathlib import Path
from typing import Annotated, Literal

import typer

from alertd.cli.options import Config, Language, Models, load_settings, parsed
from alertd.records.errors import UsageError


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    layout: Annotated[
        Literal["txt", "vtt", "srt", "json", "slf"], typer.Option("--format", case_sensitive=False)
    ] = "txt",
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a file for each here, in place of printing.")
    ] = None,
    language: Language = None,
    config: Config = None,
    models: Models = None,
) -> None:
    """Print what is said in recordings."""
    settings = load_settings(config, models=models)

    from alertd.cli.console import Tally
    from alertd.config import fields
    from alertd.ingest import files
    from alertd.pipeline.engine import Engine

    inputs, tally = list(files.expand(paths, only_media=True)), Tally()
    stems = [path.stem for path in inputs if isinstance(path, Path)]
    if not output and layout in ("vtt", "srt", "slf") and len(stems) > 1:
        raise UsageError(f"several files cannot share one {layout}; add --output DIR")
    if output and (len(set(stems)) < len(stems) or any((output / f"{stem}.{layout}").exists() for stem in stems)):
        raise UsageError(
            f"{output}: a transcript would overwrite another file; name an empty folder, and files with different names"
        )
    with Engine(settings) as engine:
        engine.warm_up(speech=True, meaning=False)
        from alertd.pipeline import transcripts

        events = transcripts.transcribe(
            engine, inputs, parsed("--language", language, fields.language), lattices=layout == "slf"
        )
        for transcript in tally.watch(events):
            if output:
                output.mkdir(parents=True, exist_ok=True)
                (output / f"{transcript.path.stem}.{layout}").write_text(transcript.render(layout), "utf-8")
            else:
                heading = f"# {files.printable(transcript.path)}\n" if layout == "txt" and len(inputs) > 1 else ""
                print(heading + transcript.render(layout), end="", flush=True)
    raise typer.Exit(bool(tally.failures))
