"""scikit-learn estimators, whose `X` says which entities are meant and when.

    classifier = ScorecardClassifier(tables, entity="customer")
    classifier.fit(customers[["customer_id", "renewal"]], customers["churned"])

`X` has the entity's key, and perhaps a column of cutoffs. All else is found in the tables. A column
there from which `y` seems to be made is left out.
"""

# scikit-learn has no types, and fixes the signatures of these methods.
# mypy: allow-subclassing-any

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags, assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted

from . import _examples, _native
from ._examples import Array
from ._job import Job
from .errors import DataError
from .jobs import inspect
from .model import Model
from .options import Data, Fitting, Frame, Path, Scoring, Span

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["ScorecardClassifier", "ScorecardRegressor", "ScorecardTransformer"]

_MOST_CLASSES = 20


class _Scorecard(BaseEstimator):
    #: The fitted card.
    model_: Model

    def __init__(
        self,
        tables: Data,
        entity: str,
        *,
        cutoff: str | None = None,
        within: Span | None = None,
        group: str | None = None,
        schema: Path | None = None,
        loss: str | None = None,
        max_lines: int | None = None,
        max_features: int | None = None,
        max_atoms: int | None = None,
        kinds: str | None = None,
        increasing: str | Sequence[str] | None = None,
        decreasing: str | Sequence[str] | None = None,
        ignore: str | Sequence[str] | None = None,
        protect: str | Sequence[str] | None = None,
        flag: float | str | None = None,
        cost: tuple[float, float] | str | None = None,
        sample: int | None = None,
        seed: int = 0,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> None:
        """`entity` names the table whose key `X` has, and `cutoff` the column of `X` with times.

        `cutoff` is only needed if `X` has further columns. The others are as for `relsep.fit`.
        To score newer data, call `set_params(tables=...)` on the fitted estimator.
        """
        self.tables = tables
        self.entity = entity
        self.cutoff = cutoff
        self.within = within
        self.group = group
        self.schema = schema
        self.loss = loss
        self.max_lines = max_lines
        self.max_features = max_features
        self.max_atoms = max_atoms
        self.kinds = kinds
        self.increasing = increasing
        self.decreasing = decreasing
        self.ignore = ignore
        self.protect = protect
        self.flag = flag
        self.cost = cost
        self.sample = sample
        self.seed = seed
        self.dates = dates
        self.decimal = decimal
        self.encoding = encoding
        self.time_limit = time_limit
        self.threads = threads
        self.quiet = quiet

    def __sklearn_clone__(self) -> Self:
        # The tables are only read, so clones share them.
        light = copy.copy(self)
        light.tables = ""
        twin: Self = BaseEstimator.__sklearn_clone__(light)
        twin.tables = self.tables
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.string = True
        return tags

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        light = copy.copy(self)
        if isinstance(self.tables, Mapping):
            light.tables = dict.fromkeys(self.tables, ...)
        return str(BaseEstimator.__repr__(light, N_CHAR_MAX))

    def _fit(self, X: Frame, y: Frame, labels: Array, weights: Array, **task: str | None) -> None:
        options = self.get_params(deep=False)
        for name in ("tables", "entity", "cutoff"):
            del options[name]
        self._key = self._find_key()
        keys = _examples.keys(X, self.entity, self._key, self.cutoff)
        check_consistent_length(range(len(keys)), labels)
        options.update(task, examples=_examples.labelled(keys, labels, weights))
        name = str(getattr(y, "name", None) or "")
        with (job := Job(self.tables, options, Fitting, label_name=name)) as native:
            self.model_ = Model(_native.fit(native))
        job.warn_if_stopped(self.model_.card["stopped"], "this is the best model so far")
        self._is_timed = "cutoff" in keys.column_names
        self.n_features_in_ = (*_shape(X), 1)[1]

    def _find_key(self) -> list[str]:
        reading = {name: getattr(self, name) for name in ("schema", "dates", "decimal", "encoding")}
        found = inspect(self.tables, quiet=True, threads=self.threads, **reading)
        tables = {table["name"]: table for table in found["tables"]}
        if self.entity not in tables:
            raise DataError(f"the entity {self.entity!r} is none of the tables {list(tables)}")
        if not tables[self.entity].get("key"):
            raise DataError(f"{self.entity} has no key for X to name its rows by")
        return list(tables[self.entity]["key"])

    def _fit_classes(self, X: Frame, y: Frame, sample_weight: Frame | None) -> Array:
        labels = _labels(y)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        weights = _examples.weights(sample_weight, len(labels))
        names = np.array([str(it) for it in classes])
        present = names[np.unique(codes[weights > 0])].tolist()
        if len(present) < 2:
            raise DataError("y has only one class, and a card tells two or more apart")
        positive = present[1] if len(present) == 2 else None
        self._fit(X, y, names[codes], weights, positive=positive, loss=self.loss or "logistic")
        if sorted(self.model_.classes) != sorted(present):
            raise DataError(
                f"the classes {present} read as {self.model_.classes}; rename those that differ "
                "only in case or spaces, or that mean a missing value"
            )
        return np.asarray(classes)

    def _fit_amounts(self, X: Frame, y: Frame, sample_weight: Frame | None) -> None:
        amounts = _labels(y).astype(float)
        if len(amounts) == 1:
            raise DataError("there is nothing to learn from one sample")
        weights = _examples.weights(sample_weight, len(amounts))
        self._fit(X, y, amounts, weights, loss=self.loss or "squared")

    def _scoring(self, X: Frame) -> Job:
        check_is_fitted(self, "model_")
        keys = _examples.keys(X, self.entity, self._key, self.cutoff)
        if ("cutoff" in keys.column_names) != self._is_timed:
            lack = "needs a" if self._is_timed else "may have no"
            raise DataError(f"X {lack} column of cutoffs, as in training")
        names = ("dates", "decimal", "encoding", "threads", "quiet")
        options = {name: getattr(self, name) for name in names}
        return Job(self.tables, {**options, "examples": keys}, Scoring)

    def _predict(self, X: Frame) -> pa.Array:
        with self._scoring(X) as native:
            return _aligned(self.model_._native.predict(native, 0), X)["prediction"]


class ScorecardClassifier(ClassifierMixin, _Scorecard):
    """Predicts a class by a scorecard, which is `model_` once it is fitted."""

    classes_: Array

    def fit(self, X: Frame, y: Frame, sample_weight: Frame | None = None) -> Self:
        """Learn the card. `y` and `sample_weight` go with the rows of `X` by position."""
        self.classes_ = self._fit_classes(X, y, sample_weight)
        return self

    def predict(self, X: Frame) -> Array:
        """The class for each row, by the card's threshold, which need not be at even odds."""
        predicted = self._predict(X).to_pylist()
        places = {str(name): at for at, name in enumerate(self.classes_)}
        return self.classes_[[places[name] for name in predicted]]

    def predict_proba(self, X: Frame) -> Array:
        """The probability of each of `classes_`, for each row."""
        with self._scoring(X) as native:
            rows = _aligned(self.model_._native.probabilities(native), X)
        found = np.zeros((len(rows), len(self.classes_)))
        for at, name in enumerate(self.classes_):
            if str(name) in self.model_.classes:
                found[:, at] = rows[f"probability_{name!s}"]
        return found


class ScorecardRegressor(RegressorMixin, _Scorecard):
    """Predicts an amount by a scorecard, which is `model_` once it is fitted."""

    def fit(self, X: Frame, y: Frame, sample_weight: Frame | None = None) -> Self:
        """Learn the card. `y` and `sample_weight` go with the rows of `X` by position."""
        self._fit_amounts(X, y, sample_weight)
        return self

    def predict(self, X: Frame) -> Array:
        """The amount for each row."""
        return np.array(self._predict(X))


class ScorecardTransformer(TransformerMixin, _Scorecard):
    """Gives another model a 0 or 1 for each band with points of a scorecard, which is `model_`.

    As in `relsep.fit`, numbers in `y` are amounts if they have over 20 values, or if `loss` says
    so. Fractions always are.
    """

    def fit(self, X: Frame, y: Frame, sample_weight: Frame | None = None) -> Self:
        """Choose the features. `y` and `sample_weight` go with the rows of `X` by position."""
        labels = _labels(y)
        is_varied = labels.dtype.kind in "iuf" and len(np.unique(labels)) > _MOST_CLASSES
        is_amount = is_varied or type_of_target(labels) == "continuous"
        if is_amount if self.loss is None else self.loss != "logistic":
            self._fit_amounts(X, y, sample_weight)
        else:
            self._fit_classes(X, y, sample_weight)
        return self

    def transform(self, X: Frame) -> Array:
        """A column for each of `get_feature_names_out`."""
        with self._scoring(X) as native:
            rows = _aligned(self.model_._native.features(native, False), X)
        found = np.zeros((len(rows), len(self.model_.card["features"])))
        for at in range(found.shape[1]):
            found[:, at] = rows[f"feature_{at + 1}"]
        return found

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """Each feature in words; with more than two classes, after the class that it scores for."""
        check_is_fitted(self, "model_")
        form = "{class}: {text}" if len(self.model_.classes) > 2 else "{text}"
        return np.array([form.format_map(it) for it in self.model_.card["features"]], dtype=object)


def _labels(y: Frame) -> Array:
    if y is None:
        raise DataError("a scorecard requires y to be passed, but the target y is None")
    labels = column_or_1d(y, warn=True)
    assert_all_finite(labels, input_name="y")
    return np.asarray(labels)


def _shape(X: Frame) -> tuple[int, ...]:
    return tuple((X if hasattr(X, "shape") else np.asarray(X, dtype=object)).shape)


def _aligned(rows: pa.RecordBatch, X: Frame) -> pa.RecordBatch:
    expected = _shape(X)[0]
    if len(rows) != expected:
        raise DataError(
            f"only {len(rows)} of the {expected} rows of X have a cutoff that is a time"
        )
    return rows
