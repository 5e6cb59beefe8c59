"""What run.py needs from a tool that generates features."""

import socket
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import psutil
from models import SparseLogistic
from task import Database


@dataclass(frozen=True)
class Settings:
    depth: int
    where_values: int = 10
    """The commonest values of a category that features may filter on."""
    approximate_days: int = 0
    """Featuretools rounds cutoffs down to this many days."""


def has_only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


class Peer:
    supervised: ClassVar[bool] = False
    """Whether `features` reads the labels, and so must run again for each fold."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def features(self, db: Database, labels: pd.Series, rows: pd.Index) -> pd.DataFrame:
        """Features for the entities in `rows`, given the labels of the training entities."""
        raise NotImplementedError

    def fit(self, db: Database, labels: pd.Series) -> None:
        """Fits the 20-feature model, which is the quicker of the two."""
        SparseLogistic().fit(self.features(db, labels, labels.index), labels.to_numpy())

    def close(self) -> None:
        """Stops whatever the peer started."""
        started = psutil.Process().children(recursive=True)
        for process in started:
            process.kill()
        psutil.wait_procs(started, timeout=2)
