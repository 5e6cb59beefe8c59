"""A fitted model, and what can be done with one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from . import _native
from ._job import Job
from .errors import OptionError
from .options import (
    Data,
    Evaluating,
    Fitting,
    Frame,
    Path,
    Scoring,
    Time,
    listed,
    spell,
    whole,
)
from .result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_REASONS = 100


class Model:
    """A scorecard from `relsep.fit` or `relsep.load`, or the classifier of an exact answer.

    It shows itself as its card. A fitted one holds its data for `report`; a pickle or a saved file
    does not.
    """

    #: The card, with the fields of `relsep fit --json`, such as `lines` and `validation`.
    card: Result

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self.card = Result(native.shown)

    def __repr__(self) -> str:
        return self.card.text

    def _repr_html_(self) -> str | None:
        return self._native.html()

    @property
    def classes(self) -> list[str]:
        """The labels as they were written. Of two the second is positive; an amount has none."""
        return list(self.card["classes"])

    def predict(self, data: Data, *, reasons: int = 0, **options: Unpack[Scoring]) -> Frame:
        """Score each entity: a frame with `id`, `prediction`, `score` and `probability`.

        `reasons` adds so many lines that give each the most points. `as_of` scores all at one
        time, and `examples` names the entities, in the order of the result.
        """
        reasons = whole("reasons", reasons, 0, _MOST_REASONS)
        with (job := Job(data, options, Scoring)) as native:
            rows = self._native.predict(native, reasons)
        return job.frame(rows, self._native.key(), self.classes)

    def probabilities(self, data: Data, **options: Unpack[Scoring]) -> Frame:
        """A frame with `id`, and a column `probability_CLASS` for each class."""
        with (job := Job(data, options, Scoring)) as native:
            rows = self._native.probabilities(native)
        return job.frame(rows, self._native.key())

    def features(self, data: Data, *, measures: bool = False, **options: Unpack[Scoring]) -> Frame:
        """A frame with `id` and a 0 or 1 for each of `card["features"]`: `feature_1` and so on.

        With `measures`, it has the value of each of `card["lines"]`: `line_1` and so on.
        """
        with (job := Job(data, options, Scoring)) as native:
            rows = self._native.features(native, bool(measures))
        return job.frame(rows, self._native.key())

    def explain(
        self,
        data: Data,
        id: object,
        *,
        rows: int = 3,
        all: bool = False,
        **options: Unpack[Scoring],
    ) -> Result:
        """One entity's points, with up to `rows` of the rows behind each.

        `id` is its key, or a tuple for a composite one. `all` also lists what is false of it.
        """
        name = "|".join(map(spell, listed(id)))
        with Job(data, options, Scoring) as native:
            return Result(self._native.explain(native, name, whole("rows", rows, 0), bool(all)))

    def evaluate(self, data: Data, **options: Unpack[Evaluating]) -> Result:
        """How the model does on later data, and how far that data has drifted.

        The task is that of training, unless the keywords give another.
        """
        with Job(data, options, Evaluating) as native:
            return Result(self._native.evaluate(native, False, None)[0])

    def refit(
        self,
        data: Data,
        *,
        drop: int | Sequence[int] = (),
        add: str | Sequence[str] = (),
        cuts: Mapping[int, Time | Sequence[Time]] | None = None,
        name: Mapping[int, str] | None = None,
        fill: bool = False,
        **options: Unpack[Fitting],
    ) -> Model:
        """A new model with these lines and fresh points. A line is its number on the card, from 1.

        `drop` removes lines, and `add` adds measures such as `"count(orders, last 90d)"`. `cuts`
        and `name` set a line's bands and its heading. `fill` searches for further lines.
        """
        edits = (
            [whole("drop", line, 0) for line in listed(drop)],
            [spell(measure) for measure in listed(add)],
            [(whole("cuts", k, 0), list(map(spell, listed(v)))) for k, v in (cuts or {}).items()],
            [(whole("name", line, 0), spell(text)) for line, text in (name or {}).items()],
            bool(fill),
        )
        with (job := Job(data, options, Fitting)) as native:
            model = Model(self._native.refit(native, edits))
        job.warn_if_stopped(model.card["stopped"], "this is the best model so far")
        return model

    def sql(
        self,
        dialect: Literal["sqlite", "duckdb", "postgres", "spark"] = "sqlite",
        *,
        as_of: Time | None = None,
        probability: bool = False,
        reasons: int = 0,
        features: bool = False,
        typed: bool = False,
        entities: str | None = None,
    ) -> str:
        """One SELECT that gives what `predict` does, or with `features` a 0 or 1 for each of those.

        `typed` trusts the columns' types, and is shorter. `entities` names a table of the ids to
        score.
        """
        if features and (probability or reasons):
            raise OptionError("features cannot be used with probability or reasons")
        reasons = whole("reasons", reasons, 0, _MOST_REASONS)
        time = None if as_of is None else spell(as_of)
        more = (bool(probability), reasons, bool(typed), entities)
        return self._native.sql(dialect, bool(features), time, more)

    def report(
        self, path: Path | None = None, *, data: Data | None = None, **options: Unpack[Evaluating]
    ) -> str:
        """One HTML page with the card, charts and SQL, which is also written to any `path`.

        It is about the fit; or with `data`, about what `evaluate` finds there.
        """
        if data is not None:
            with Job(data, options, Evaluating) as native:
                return self._native.evaluate(native, True, path)[1] or ""
        if options:
            raise OptionError(f"{', '.join(options)} can only be used with data")
        with Job({}, {}, Evaluating) as native:
            return self._native.report(native, path)

    def save(self, path: Path) -> None:
        """Write the model as JSON, which `relsep.load` and the command read."""
        self._native.save(path)


def load(path: Path) -> Model:
    """Read a model that `Model.save` or the command wrote."""
    return Model(_native.Model.open(path))
