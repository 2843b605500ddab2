"""The errors that samewise raises on purpose."""


class SamewiseError(Exception):
    """A refusal. Its message says what is wrong, where, and what to try."""
