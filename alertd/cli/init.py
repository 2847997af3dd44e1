from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a commented alertd.yaml and a sample profile."""
    from importlib.resources import files

    for name in ("alertd.yaml", "profiles/desk.yaml"):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            print(f"Kept {path}")
        else:
            path.write_bytes((files("alertd.config") / "samples" / path.name).read_bytes())
            print(f"Wrote {path}")
