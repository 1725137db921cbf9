"""One page of a long list."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: tuple[T, ...]
    total: int
    has_more: bool

    @classmethod
    def of(cls, items: list[T], total: int, offset: int) -> "Page[T]":
        return cls(tuple(items), total, has_more=offset + len(items) < total)
