"""What can go wrong. Each exception has the command's message."""


class Error(Exception):
    """Any failure of relsep."""


class DataError(Error, ValueError):
    """The data cannot be read, or does not suit the task."""


class OptionError(Error, ValueError):
    """An option, a measure or an edit is malformed, or does not suit the data."""


class ModelError(Error, ValueError):
    """A model or a certificate cannot be read, or cannot do this job."""


class OutputError(Error, OSError):
    """A file cannot be written, or would replace an input."""


class Stopped(Error):
    """The budget ran out before there was anything to give."""


class InternalError(Error, RuntimeError):
    """A fault of relsep or of the machine, and not of the input."""


class RelsepWarning(UserWarning):
    """Something that you should know, and that does not stop the job."""
