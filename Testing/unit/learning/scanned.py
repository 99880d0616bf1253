"""Synthetic cohorts in which acquisition shifts the features, with and without a real signal."""

import numpy as np
import pandas as pd

FEATURES = [f"f{number:02}" for number in range(20)]


def plain(seed, patients=80, signal=0.0, features=FEATURES):
    """Two equal classes, whose first five features differ by `signal`."""
    labels = np.arange(patients) % 2
    values = np.random.default_rng(seed).normal(size=(patients, len(features)))
    values[:, :5] += signal * labels[:, None]
    names = [f"P{number:04}" for number in range(patients)]
    return pd.DataFrame(values, columns=features).assign(patient=names, diagnosis=np.array(["a", "b"])[labels])


def shifted(table, seed, by):
    """Move each feature by its own multiple of each column of `by`."""
    by = np.asarray(by, float).reshape(len(table), -1)
    return table.assign(**table[FEATURES] + by @ np.random.default_rng([seed, 1]).normal(size=(by.shape[1], 20)))


def _labels(table):
    return (table["diagnosis"] == "b").to_numpy()


def by_scanner(seed, agreement=0.8, **options):
    """Two scanners, each of which takes this share of one class."""
    table = plain(seed, **options)
    scanner = _labels(table) == (np.random.default_rng([seed, 2]).random(len(table)) < agreement)
    return shifted(table, seed, scanner).assign(scanner=np.where(scanner, "new", "old"))


def partly_recorded(seed, **options):
    """Two scanners, named for 60% of the patients."""
    table = by_scanner(seed, **options)
    table.loc[np.random.default_rng([seed, 3]).random(len(table)) < 0.4, "scanner"] = ""
    return table


def by_gain(seed, gap=1.5, **options):
    """A continuous intensity scale, whose logarithm differs between the classes by `gap` SDs."""
    table = plain(seed, **options)
    gain = gap * _labels(table) + np.random.default_rng([seed, 2]).normal(size=len(table))
    return shifted(table, seed, gain).assign(diagnostics_intensity_scale=100 * np.exp(gain / 3))


def by_spacing(seed, **options):
    """One class has the middle spacing, and the other both the finest and the coarsest."""
    table = plain(seed, **options)
    spacing = np.where(_labels(table), 1, np.random.default_rng([seed, 2]).choice([0, 2], len(table)))
    return shifted(table, seed, np.eye(3)[spacing]).assign(diagnostics_spacing_x=0.5 + spacing / 4)


def by_several(seed, gap=0.5, **options):
    """Four settings, each of which differs a little between the classes."""
    table = plain(seed, **options)
    settings = gap * _labels(table)[:, None] + np.random.default_rng([seed, 2]).normal(size=(len(table), 4))
    names = ["slice_thickness", "pixel_spacing", "kvp", "tube_current"]
    return shifted(table, seed, settings).assign(**dict(zip(names, 10 + settings.T, strict=True)))


def by_pair(seed, agreement=0.8, **options):
    """One class has mostly 3 T from one manufacturer and 1.5 T from the other, so neither column tells it alone."""
    table, random = plain(seed, **options), np.random.default_rng([seed, 2])
    maker = random.random(len(table)) < 0.5
    strong = (maker == _labels(table)) == (random.random(len(table)) < agreement)
    scanners = {"manufacturer": np.where(maker, "A", "B"), "field_strength": np.where(strong, 3, 1.5)}
    return shifted(table, seed, np.eye(4)[2 * maker + strong]).assign(**scanners)


def by_site(seed, shares=(0.25, 0.4, 0.6, 0.75), **options):
    """Sites with their own offsets, and these shares of class b."""
    table, shares = plain(seed, **{"patients": 120} | options), np.array(shares)
    site = np.empty(len(table), int)
    for rows, weights in ((_labels(table), shares), (~_labels(table), 1 - shares)):
        site[rows] = (weights.cumsum() / weights.sum()).searchsorted((np.arange(rows.sum()) + 0.5) / rows.sum())
    return shifted(table, seed, np.eye(len(shares))[site]).assign(site=[f"S{number}" for number in site])
