from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from alertd.cli.options import Config, Json, Language, Models, State, load_settings, parsed
from alertd.cli.train import Data, Labelled

app = typer.Typer(help="Score alertd against your own labels.")
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="By default the trained one, or else the built-in.")]


def _show(rows: list[dict[str, object]], *, json: bool) -> None:
    from alertd.cli.listing import print_json, print_table

    if json:
        for row in rows:
            print_json(row)
    else:
        print_table(
            [*rows[0]], ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows)
        )


@app.command()
def topics(
    data: Data,
    model: Model = None,
    plot: Annotated[Path | None, typer.Option(metavar="PNG", help="Draw the confusions.")] = None,
    json: Json = False,
    config: Config = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Accuracy, mean average precision and F1 of each method."""
    settings = load_settings(config, state=state, models=models)

    from alertd.evaluation import topics
    from alertd.inference import files
    from alertd.matching.subjects import classifiers
    from alertd.pipeline.engine import Engine
    from alertd.topics.classifier import Classifier

    classifier = files.load(Classifier, model) if model else classifiers(settings.state)[-1]
    with Engine(settings) as engine:
        trial = topics.Trial.run(classifier, topics.read(engine, data))
    _show([asdict(trial.figures(method)) for method in trial.scores], json=json)
    if plot:
        trial.draw_confusions(plot)


@app.command()
def stories(
    paths: Labelled,
    model: Model = None,
    json: Json = False,
    config: Config = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Precision, recall and F1 of story boundaries within 5 s."""
    settings = load_settings(config, state=state, models=models)

    from alertd.evaluation import stories
    from alertd.inference.trained import Logistic
    from alertd.pipeline.engine import Engine
    from alertd.pipeline.follower import boundary_model

    weights = Logistic.load(model) if model else boundary_model(settings.state)
    with Engine(settings) as engine:
        counts = {str(show.path): stories.score(show, weights) for show in stories.read(engine, paths)}
    _show(
        [
            {"file": name, **own.figures()}
            for name, own in {**counts, "all": sum(counts.values(), stories.Counts())}.items()
        ],
        json=json,
    )


@app.command()
def words(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Recordings, each with a .txt of what is said.")
    ],
    language: Language = None,
    json: Json = False,
    config: Config = None,
    models: Models = None,
) -> None:
    """Word error rate, and how well the confidences are calibrated."""
    settings = load_settings(config, models=models)

    from alertd.config import fields
    from alertd.evaluation import words
    from alertd.pipeline.engine import Engine

    with Engine(settings) as engine:
        _show(
            [asdict(words.score(engine, words.references(paths), parsed("--language", language, fields.language)))],
            json=json,
        )
