"""Counts, lists and likely spellings, as messages write them."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a misspelt word most likely means, whatever the letter case."""
    spellings = {choice.lower(): choice for choice in choices}
    return next((spellings[match] for match in get_close_matches(word.lower(), spellings, n=1)), None)


def listing(items: Iterable[object], most: int = 12) -> str:
    """Items for a message, cut short where there are many."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
