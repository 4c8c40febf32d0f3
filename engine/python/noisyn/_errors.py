"""What noisyn raises. A file that cannot be read or written raises `OSError`."""


class Error(Exception):
    """A failure, with a message that says what went wrong, where, and how to fix it."""


class UsageError(Error, ValueError):
    """An unknown name, or options that do not go together."""


class DataError(Error, ValueError):
    """A fault in a table, a saved program or a model."""


class SpecError(Error, ValueError):
    """A fault in a spec or a SyGuS file."""
