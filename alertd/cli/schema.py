import json
from typing import Annotated, Literal

import typer


def command(
    kind: Literal["settings", "profile"],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it as reference tables.")] = False,
) -> None:
    """Print the JSON Schema of settings or profiles, for editors."""
    from alertd.config import reference

    print(reference.markdown(kind) if markdown else json.dumps(reference.json_schema(kind), indent=1))
