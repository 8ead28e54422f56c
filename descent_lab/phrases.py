"""Counts and lists as a sentence gives them."""

from collections.abc import Iterable


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def listed(items: Iterable[object], most: int = 3) -> str:
    """As in "a, b and c". Past `most` items it counts the rest, unless that is only one."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
