"""The error for data or options that cannot be used."""


class InputError(ValueError):
    """Its message names the cause, and is shown without a traceback."""
