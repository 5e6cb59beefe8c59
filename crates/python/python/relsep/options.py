"""The keywords of each job. They are the command's options, which the command's parser reads.

`entity` stands for `--for`, and `from_` for `--from`. `None` means the default.
"""

import operator
import os
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Literal, TypeAlias, TypedDict

from .errors import OptionError

Path: TypeAlias = str | os.PathLike[str]
#: A pandas, Polars, Arrow or DuckDB table, or anything else that has `__arrow_c_stream__`.
Frame: TypeAlias = Any
#: Tables by their names; or a folder, a file or a PostgreSQL URL.
Data: TypeAlias = Mapping[str, Frame] | Path
#: A number and `h`, `d`, `w`, `mo` or `y`, such as `"60d"`.
Span: TypeAlias = str | timedelta
Time: TypeAlias = str | date | float


class Reading(TypedDict, total=False):
    """How any job reads its data and runs."""

    #: A frame or CSV file with the column `TABLE.KEY`, and perhaps `label`, `cutoff`, `known_at`
    #: and `weight`.
    examples: Frame | Path | None
    dates: Literal["day-first", "month-first"] | None
    decimal: Literal["point", "comma"] | None
    encoding: str | None
    #: Seconds, after which a search gives its best answer so far.
    time_limit: float | None
    #: It never changes a result.
    threads: int | None
    #: Show no progress, notes or warnings.
    quiet: bool


class Scoring(Reading, total=False):
    """Whom a model scores, and when."""

    as_of: Time | None


class Task(Reading, total=False):
    """What to predict: a `target` column, `examples`, or a question with `entity` and `predict`."""

    target: str | None
    positive: str | float | bool | None
    #: A time column as `TABLE.COLUMN`, or one time for all. An example sees only what came before.
    cutoff: Time | None
    within: Span | None
    group: str | None
    loss: Literal["squared", "absolute", "logistic"] | None
    weight: str | None
    schema: Path | None
    entity: str | None
    predict: str | None
    among: str | None
    every: Span | None
    from_: Time | None
    until: Time | None
    at: str | None
    gap: Span | None


class Evaluating(Task, Scoring, total=False):
    """A task, or the one time at which to measure drift."""


class Sampling(Task, total=False):
    """A task, on a sample of its examples."""

    sample: int | None
    seed: int | None


class Fitting(Sampling, total=False):
    """A task, and the card that is wanted."""

    max_lines: int | None
    max_features: int | None
    max_atoms: int | None
    kinds: Literal["exists", "count", "aggregate"] | None
    increasing: str | Sequence[str] | None
    decreasing: str | Sequence[str] | None
    ignore: str | Sequence[str] | None
    protect: str | Sequence[str] | None
    #: The share to flag, such as `0.2` or `"20%"`.
    flag: float | str | None
    #: The costs of a miss and of a false alarm, such as `(5, 1)` or `"5:1"`.
    cost: tuple[float, float] | str | None


class Querying(Task, total=False):
    """A task for an exact question."""

    bins: int | None


class Separating(Querying, total=False):
    """The same, with limits on the classifier."""

    dimension: int | None
    error: float | str | None


_RENAMED = {"entity": "for", "from_": "from"}
_HOUR = timedelta(hours=1)


def arguments(options: Mapping[str, Any]) -> list[str]:
    """The keywords as the command takes them."""
    found = []
    for name, value in options.items():
        if name == "cost" and isinstance(value, tuple | list):
            value = ":".join(map(spell, value))
        flag = _RENAMED.get(name, name).replace("_", "-")
        found += [f"--{flag}={spell(one)}" for one in listed(value)]
    return found


def listed(value: object) -> list[Any]:
    """None, one value or several, as a list."""
    if isinstance(value, str | bytes) or not hasattr(value, "__iter__"):
        return [] if value is None else [value]
    return list(value)


def spell(value: object) -> str:
    """A value as one would type it."""
    if isinstance(value, timedelta):
        if value % _HOUR:
            raise OptionError(f"a span is a whole number of hours, and {value} is not")
        hours = value // _HOUR
        return f"{hours}h" if hours % 24 else f"{hours // 24}d"
    if isinstance(value, date):
        return value.isoformat()
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def whole(name: str, value: Any, least: int, most: int = 2**32 - 1) -> int:  # noqa: ANN401
    """`value`, if it is a whole number in that range."""
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise OptionError(f"{name} takes a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)
