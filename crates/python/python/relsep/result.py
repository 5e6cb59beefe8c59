"""A result that a person reads, and a program takes apart."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


class Result(Mapping[str, Any]):
    """It prints as the command's output, and has the fields of the command's `--json`."""

    #: In words.
    text: str

    def __init__(self, shown: tuple[str, str]) -> None:
        self.text = shown[0].rstrip("\n")
        self._fields: dict[str, Any] = json.loads(shown[1])

    def __getitem__(self, field: str) -> Any:  # noqa: ANN401
        return self._fields[field]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self.text
