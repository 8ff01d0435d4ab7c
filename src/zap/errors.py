"""The errors that ZAP raises on purpose. Each message is complete and meant for the user."""


class ZapError(Exception):
    """The base of every error that names its own cause."""


class InputError(ZapError):
    """A file or an option cannot be used."""


class OutOfTime(ZapError):
    """The time limit has passed."""


class Cancelled(ZapError):
    """The caller asked to stop."""
