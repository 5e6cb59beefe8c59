"""Exact questions on what a class of queries can separate.

A `language` is `cq`, `cq:M`, `cq:M:P`, `ghw:K`, `fo`, `fo:K`, `sigma:K`, `efo` or `efo+`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._job import Job
from .model import Model
from .options import Data, Frame, Path, Querying, Separating, Task
from .result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Answer(Result):
    """A verdict with its reasons."""

    #: The classifier or the query, if one was found.
    model: Model | None = None

    @property
    def verdict(self) -> str:
        """`yes` or `no`; of `verify`, `accepted` or `rejected`; or else `unknown`."""
        return str(self["verdict"])

    def __bool__(self) -> bool:
        raise TypeError('an answer may be unknown, so test answer.verdict == "yes"')


def separate(
    data: Data,
    language: str,
    *,
    min_errors: bool = False,
    min_dimension: bool = False,
    certificate: Path | None = None,
    **options: Unpack[Separating],
) -> Answer:
    """Decide whether a linear classifier over the language's queries separates the labels.

    It may have `dimension` features and get a share `error` wrong. `min_errors` or `min_dimension`
    also finds the fewest of those. `certificate` saves the evidence, for `verify`.
    """
    with (job := Job(data, options, Separating, language=language)) as native:
        found = _native.separate(native, bool(min_errors), bool(min_dimension), certificate)
    return _answer(job, certificate, *found)


def qbe(
    data: Data, language: str, *, certificate: Path | None = None, **options: Unpack[Querying]
) -> Answer:
    """Find the smallest query that selects the positive examples and no negative one."""
    with (job := Job(data, options, Querying, language=language)) as native:
        found = _native.qbe(native, certificate)
    return _answer(job, certificate, *found)


def closure(data: Data, language: str, **options: Unpack[Querying]) -> Answer:
    """Decide whether the definable sets and their complements are closed under intersection."""
    with Job(data, options, Querying, language=language) as native:
        return Answer(_native.closure(native))


def classify(
    train: Data,
    new: Data,
    language: str,
    *,
    eval_examples: Frame | Path | None = None,
    **options: Unpack[Separating],
) -> Frame:
    """Label `new` by a classifier that separates `train`: a frame with `id` and `prediction`.

    `eval_examples` says what to label. If there is no such classifier, this raises `DataError`.
    """
    other = Job(new, {"examples": eval_examples}, Task)
    with Job(train, options, Separating, language=language) as native, other as unlabelled:
        rows, key, classes = _native.classify(native, unlabelled)
    return other.frame(rows.select(["id", "prediction"]), key, classes)


def verify(certificate: Path, data: Data, **options: Unpack[Task]) -> Answer:
    """Check a certificate against the data, with code that shares nothing with the search."""
    with Job(data, options, Task) as native:
        return Answer(_native.verify(native, certificate))


def _answer(
    job: Job,
    certificate: Path | None,
    shown: tuple[str, str],
    model: _native.Model | None,
    is_saved: bool,
) -> Answer:
    if certificate is not None and not is_saved:
        job.warn(f"nothing was established, so {certificate} was not written")
    answer = Answer(shown)
    answer.model = None if model is None else Model(model)
    return answer
