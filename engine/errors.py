"""The two kinds of failure that users see as a short message."""


class InputError(Exception):
    """Bad input or usage: exit status 2."""

    line = 0

    @classmethod
    def at(cls, source: object, line: int, cause: str) -> "InputError":
        error = cls(f"{source}, line {line}: {cause}")
        error.line = line
        return error


class RunError(Exception):
    """A run, check or download that failed: exit status 1."""


def quoted(text: str, limit: int = 40) -> str:
    """A piece of the user's input, short enough for a message."""
    return f"'{text}'" if len(text) <= limit else f"'{text[:limit]}…'"
