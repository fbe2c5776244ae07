from collections.abc import Iterator, Sequence
from typing import Any

from workbench.operators.batch import RowKind


class Row:
    """Values by position, by name or as attributes, and the kind of change that they are."""

    def __init__(self, *values: Any, **named: Any) -> None:
        self._values = values or tuple(named.values())
        self._names: Sequence[str] = tuple(named)
        self._kind = RowKind.INSERT

    def get_row_kind(self) -> RowKind:
        return self._kind

    def set_row_kind(self, kind: RowKind) -> None:
        self._kind = kind

    def set_field_names(self, names: Sequence[str]) -> None:
        self._names = names

    def as_dict(self) -> dict[str, Any]:
        return dict(zip(self._names, self._values, strict=True))

    def __getitem__(self, key: int | slice | str) -> Any:
        return self.as_dict()[key] if isinstance(key, str) else self._values[key]

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("_names", ()):
            raise AttributeError(name)
        return self[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and (self._kind, self._values) == (other._kind, other._values)

    def __hash__(self) -> int:
        return hash(self._values)

    def __repr__(self) -> str:
        return f"<Row({', '.join(map(repr, self._values))})>"
