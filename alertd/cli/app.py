"""The commands. Each imports what it needs only when it runs, so that `--help` is quick."""

import os
import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from alertd.cli import (
    backup,
    check,
    clip,
    cluster,
    evaluate,
    init,
    link,
    models,
    preview,
    replay,
    report,
    run,
    schema,
    search,
    status,
    train,
    transcribe,
    web,
)
from alertd.records.errors import AlertdError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in (init, check, run, replay, transcribe, search, preview, report, clip, status, web, link, backup, schema):
    app.command(_module.__name__.rpartition(".")[2])(_module.command)
for _module in (train, evaluate, models, cluster):
    app.add_typer(_module.app, name=_module.__name__.rpartition(".")[2], no_args_is_help=True)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"alertd {version('alertd')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Watches TV and radio, and mails each user the stories that match their profile."""


def main() -> None:
    os.umask(os.umask(0o027) | 0o027)  # recordings are others' copyright, and interests are confidential
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace")  # as reports declare
    try:
        app(prog_name="alertd")
    except Exception as error:
        from alertd.store.database import STORAGE_ERRORS

        if not isinstance(error, (AlertdError, *STORAGE_ERRORS)):
            raise
        named = isinstance(error, OSError) and error.filename
        print(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else error, file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
