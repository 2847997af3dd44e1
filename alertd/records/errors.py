"""Failures whose message is written for the user, and is shown without a traceback."""

from pathlib import Path


class AlertdError(Exception):
    """Something that the user can put right."""


class InputError(AlertdError):
    """One input cannot be used; the others can."""


class UsageError(AlertdError):
    """The command or the settings are wrong, so nothing can be done."""


def about(path: Path, error: Exception) -> InputError:
    """The error, with its file named once."""
    reason = getattr(error, "strerror", None) or str(error)
    return InputError(reason if reason.startswith(str(path)) else f"{path}: {reason}")
