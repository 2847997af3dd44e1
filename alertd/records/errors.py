"""Failures whose message is written for the user, and is shown without a traceback."""


class AlertdError(Exception):
    """Something that the user can put right."""


class InputError(AlertdError):
    """One input cannot be used; the others can."""


class UsageError(AlertdError):
    """The command or the settings are wrong, so nothing can be done."""
