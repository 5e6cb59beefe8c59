"""Readable scorecards from relational data.

    model = relsep.fit({"customer": customers, "orders": orders}, target="customer.churned")
    print(model.card)

Data is a dict of pandas, Polars, Arrow or DuckDB tables, or a path or URL as the `relsep` command
takes it. Keywords have the names of the command's options. `relsep.sklearn` has estimators.
"""

from . import _native
from .errors import (
    DataError,
    Error,
    InternalError,
    ModelError,
    OptionError,
    OutputError,
    RelsepWarning,
    Stopped,
)
from .exact import Answer, classify, closure, qbe, separate, verify
from .jobs import CrossValidation, cv, examples, fit, inspect, pack
from .model import Model, load
from .result import Result

__version__: str = _native.VERSION

__all__ = [
    "Answer",
    "CrossValidation",
    "DataError",
    "Error",
    "InternalError",
    "Model",
    "ModelError",
    "OptionError",
    "OutputError",
    "RelsepWarning",
    "Result",
    "Stopped",
    "classify",
    "closure",
    "cv",
    "examples",
    "fit",
    "inspect",
    "load",
    "pack",
    "qbe",
    "separate",
    "verify",
]
