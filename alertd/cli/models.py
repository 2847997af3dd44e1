import typer

from alertd.cli.options import Config, Models, load_settings

app = typer.Typer(help="The speech and sentence models.")


@app.command()
def fetch(config: Config = None, models: Models = None) -> None:
    """Download and build the models ahead of time: 3 GB to download, 0.8 GB built."""
    settings = load_settings(config, models=models)

    from alertd.inference.cache import MODELS, ensure

    for model in MODELS:
        print(ensure(model, settings.models))
