"""The error for mistakes that a researcher can mend."""


class UserError(Exception):
    """Its message names the cause, and is shown without a traceback."""
