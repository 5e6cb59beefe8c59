"""What run.py needs from a tool that generates features."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
from task import Database


@dataclass(frozen=True)
class Settings:
    depth: int
    where_values: int = 10
    """The commonest values of a category that features may filter on."""
    approximate_days: int = 0
    """Featuretools rounds cutoffs down to this many days."""


class Peer:
    supervised: ClassVar[bool] = False
    """Whether `features` reads the labels, and so must run again for each fold."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def features(self, db: Database, labels: pd.Series, rows: pd.Index) -> pd.DataFrame:
        """Features for the entities in `rows`, given the labels of the training entities."""
        raise NotImplementedError

    def close(self) -> None:
        """Stops whatever the peer started."""
