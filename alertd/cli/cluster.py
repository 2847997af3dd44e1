import asyncio

import typer

from alertd.cli.options import Config, Models, load_settings

app = typer.Typer(help="Spread analysis over more machines.")


@app.callback()
def _begin() -> None:
    from alertd.cli.console import start_logging

    start_logging(timed=True)


@app.command()
def certificate(config: Config = None) -> None:
    """Make the certificate and key that every machine of the cluster needs a copy of."""
    path = load_settings(config).needed_cluster.certificate

    from alertd.pipeline.cluster.trust import make_certificate

    make_certificate(path)
    print(path)


@app.command()
def scheduler(config: Config = None) -> None:
    """Hand out blocks to the workers, until stopped."""
    settings = load_settings(config)

    from alertd.pipeline.cluster import nodes

    asyncio.run(nodes.scheduler(settings))


@app.command()
def worker(config: Config = None, models: Models = None) -> None:
    """Analyse blocks for the scheduler, until stopped."""
    settings = load_settings(config, models=models)

    from alertd.pipeline.cluster import nodes

    asyncio.run(nodes.worker(settings))
