"""The jobs that start from data alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._job import Job
from .errors import OptionError
from .model import Model
from .options import Data, Fitting, Frame, Path, Sampling, Task, whole
from .result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class CrossValidation(Result):
    """The held-out figures, such as `result["auc"]`."""

    #: Each example's held-out prediction, with its `label` and `fold`.
    predictions: Frame


def fit(data: Data, **options: Unpack[Fitting]) -> Model:
    """Learn a scorecard, and validate it. Keys, joins, windows and cuts are found in the data.

    Say what to predict in one of three ways:

        fit(tables, target="customer.churned", cutoff="customer.renewal")
        fit(tables, entity="customer", predict="count(orders) = 0", within="60d")
        fit(tables, examples=frame)     # with the columns customer.customer_id, label and cutoff

    `relsep.options.Fitting` lists the keywords, such as `max_lines`, `ignore` and `time_limit`.
    """
    with (job := Job(data, options, Fitting)) as native:
        model = Model(_native.fit(native))
    job.warn_if_stopped(model.card["stopped"], "this is the best model so far")
    return model


def cv(
    data: Data,
    *,
    folds: int | None = None,
    folds_file: Path | None = None,
    **options: Unpack[Fitting],
) -> CrossValidation:
    """Cross-validate the whole fit, in `folds` periods or parts, or as a file of `id,fold` says."""
    if folds is not None and folds_file is not None:
        raise OptionError("give folds or folds_file, not both")
    count = None if folds is None else whole("folds", folds, 2)
    with (job := Job(data, options, Fitting)) as native:
        shown, rows, key, classes = _native.cv(native, count, folds_file)
    result = CrossValidation(shown)
    result.predictions = job.frame(rows, key, classes)
    job.warn_if_stopped(result["stopped"], "these figures are of the folds that were begun")
    return result


def examples(data: Data, **options: Unpack[Sampling]) -> Frame:
    """The examples that `fit` would learn from, as a frame that `examples=` takes back."""
    with (job := Job(data, options, Sampling)) as native:
        rows = _native.examples(native)
    return job.frame(rows)


def inspect(data: Data, *, output: Path | None = None, **options: Unpack[Task]) -> Result:
    """The keys, types and times as they are read or inferred, with reasons.

    `output` saves them as a schema file, to edit and pass as `schema=`.
    """
    with Job(data, options, Task) as native:
        return Result(_native.inspect(native, output))


def pack(data: Data, output: Path, **options: Unpack[Sampling]) -> None:
    """Save the data as a snapshot, which every job reads much sooner."""
    with Job(data, options, Sampling) as native:
        _native.pack(native, output)
