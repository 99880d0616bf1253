"""Counts, lists and likely spellings, as messages write them."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(count: int, noun: str) -> str:
    """Write a count with its noun: `counted(1200, "voxel")` gives `1,200 voxels`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"


def closest(word: str, choices: Iterable[str]) -> str | None:
    """Find the choice that a misspelt word most likely means, whatever the letter case."""
    spellings = {choice.lower(): choice for choice in choices}
    return next((spellings[match] for match in get_close_matches(word.lower(), spellings, n=1)), None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Give the sentence "Did you mean ...? ", or nothing if no choice is close."""
    close = closest(word, choices)
    return f"Did you mean {close}? " if close else ""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items with commas, and cut the list short where there are many."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def listed(items: Iterable[object], *, most: int = 12) -> str:
    """Join items for a sentence, with "and" before the last.

    Example:
        >>> listed("abc"), listed("abcde", most=3)
        ('a, b and c', 'a, b and 3 more')
    """
    texts = list(items)
    if len(texts) > most:
        return listing(texts, most - 1)
    return f"{listing(texts[:-1], most)} and {texts[-1]}" if len(texts) > 1 else listing(texts)
