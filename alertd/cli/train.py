from pathlib import Path
from typing import Annotated

import typer

from alertd.cli.options import Config, Models, State, load_settings
from alertd.records.stories import Method

app = typer.Typer(help="Learn from your own labels. The daemon and replay then use what was learned.")
Data = Annotated[Path, typer.Argument(help="JSON Lines, CSV, or a folder with a folder for each topic.")]
Labelled = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Recordings or subtitles, each with its .labels.txt.")
]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the model here, in place of the state folder.")
]


@app.command()
def topics(
    data: Data,
    method: Annotated[Method, typer.Option(help="Train one method alone.")] = "fusion",
    output: Output = None,
    config: Config = None,
    state: State = None,
    models: Models = None,
) -> None:
    """Train your own topics, which profiles can then name."""
    settings = load_settings(config, state=state, models=models)

    from alertd.evaluation import topics
    from alertd.inference import files
    from alertd.matching.subjects import TOPICS_FILE
    from alertd.pipeline.engine import Engine
    from alertd.store.database import Database

    with Database(settings.state), Engine(settings) as engine:
        model = topics.train(topics.read(engine, data), method)
    files.save(model, path := output or settings.state / TOPICS_FILE)
    print(f"Wrote {path}, with the topics {', '.join(model.topics)}")


@app.command()
def stories(
    paths: Labelled, output: Output = None, config: Config = None, state: State = None, models: Models = None
) -> None:
    """Adapt the weights of the evidence for story boundaries to your channels."""
    settings = load_settings(config, state=state, models=models)

    from alertd.evaluation import stories
    from alertd.pipeline.engine import Engine
    from alertd.pipeline.follower import BOUNDARIES
    from alertd.store.database import Database

    with Database(settings.state), Engine(settings) as engine:
        model = stories.adapt(stories.read(engine, paths))
    model.save(path := output or settings.state / BOUNDARIES)
    print(f"Wrote {path}")
