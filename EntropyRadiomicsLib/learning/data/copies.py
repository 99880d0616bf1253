"""Finding a patient who was entered more than once, under different IDs.

Where patients are scattered in m dimensions, the chance that the nearest is within a share r of the distance to the
next is r to the power m. Copies are patients so near that this chance is negligible in the whole table. The measure
adapts by itself to few or correlated features, to heavy tails and to clusters, in which m is small.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.learning.data import likeness
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers

FEWEST_PATIENTS = 5
FEWEST_TO_BUNDLE = 64
CHANCE = 1e-3
"""The chance, in a whole table, that distinct patients are as near as copies must be."""
GAP = 0.6
"""A copy is within this share of the distance to the next patient, and of the usual distance between neighbours."""
LONELY = 1.25
"""A gap counts up to this many usual distances. Two outliers of one kind are far from all others, yet no copies."""
FARTHEST = (0.5, 0.5, 0.5, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)
"""How many SDs a patient's features may differ from one copy, from two, and so on. A wider crowd may be a site."""
LIKELY = 0.02
WIDESPREAD = 0.1
"""Where this share of rows are `LIKELY` copies, each needs less evidence."""
NEARLY_ALL = 0.85
"""Where this share of patients pair up as well, the whole table was entered twice."""
FEWEST_FAMILIES = 8
"""A stem that more than one ID in so many has is a cohort's or a class's, and no patient's."""
_SUFFIX = re.compile(r"(?<=\w)[\W_]+[^\W_]+\W*$|(?<=\d)[^\W\d_]+\d*$")

Pair = tuple[int, int]
Groups = tuple[tuple[str, ...], ...]
Labels = Sequence[set[object]]


def merge_copies(
    features: pd.DataFrame, patients: pd.Series, labels: pd.Series, sites: pd.Series | None = None
) -> tuple[pd.Series, Groups]:
    """Give near-copies the first of their IDs, and list them. InputError if their labels contradict each other.

    Patients who make up a whole site are alike because of it, and are no copies.
    """
    numbers, names = pd.factorize(patients, sort=True)
    known = labels.groupby(patients.to_numpy()).agg(set)
    found = near_copies(features.to_numpy(float), numbers, list(names), list(known[names]))
    groups = tuple(tuple(names[group]) for group in found)
    whole_sites = [] if sites is None else list(patients.groupby(sites.to_numpy()).agg(set))
    if not (groups := tuple(group for group in groups if set(group) not in whole_sites)):
        return patients, ()
    if contradicting := [group for group in groups if not set.intersection(*known[list(group)])]:
        raise InputError(
            "These patients' features are so alike that each seems to be one patient, yet their labels differ: "
            f"{described(contradicting)}. Correct or remove them. If they are different lesions, give them one ID "
            "and name each in a `lesion` column."
        )
    first = {name: group[0] for group in groups for name in group}
    return patients.map(lambda name: first.get(name, name)), groups


def described(groups: Sequence[Sequence[str]]) -> str:
    return listing([" = ".join(group) for group in groups], 20)


def near_copies(values: Floats, patients: Integers, names: Sequence[str], labels: Labels = ()) -> list[Integers]:
    """Find the groups of patients who are one. `patients` gives each row's place in `names` and `labels`."""
    from scipy.sparse import coo_array, csgraph
    from scipy.stats import norm, rankdata

    order = patients.argsort(kind="stable")
    values, patients = values[np.ix_(order, likeness.telling_columns(values))], patients[order]
    if len(names) < FEWEST_PATIENTS or not values.size:
        return []
    shares = (rankdata(values, axis=0, nan_policy="omit") - 0.5) / (~np.isnan(values)).sum(axis=0)
    scores, ranks = likeness.z_scores(values), likeness.z_scores(norm.ppf(shares))
    views = [scores, ranks]
    if scores.shape[1] >= FEWEST_TO_BUNDLE:
        bundled = np.nan_to_num(scores) @ likeness.bundles(scores)
        views.append(bundled @ likeness.whitening(bundled))
        views[-1][np.isnan(scores).mean(axis=1) > 0.1] = np.nan
    grain = _grain(scores)
    sure, likely = _close_pairs([likeness.neighbours(view, patients, grain) for view in views], patients)
    sure |= _namesakes(ranks, patients, names, labels)
    _refuse_blurred(sure, likely, names)
    if not (pairs := sure | likely):
        return []
    links = coo_array((np.ones(len(pairs)), np.array(list(pairs), np.int32).T), shape=(len(names), len(names)))
    groups = csgraph.connected_components(links, directed=False)[1]
    return [np.flatnonzero(groups == group) for group in np.flatnonzero(np.bincount(groups) > 1)]


def _grain(scores: Floats) -> float:
    """Give the distance below which rounded or discrete features say nothing, as distinct patients may tie in them."""
    variances = []
    for column in scores.T:
        levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        ties = max(np.square(counts / counts.sum()).sum() - 3 / counts.sum(), 0)
        variances.append(max(np.diff(levels).min() ** 2 / 12, ties**2))
    return float(np.sqrt(np.median(variances)))


def _close_pairs(views: Sequence[likeness.Neighbours], patients: Integers) -> tuple[set[Pair], set[Pair]]:
    """Give the nearest patients whose gap to the next is no chance: each pair by itself, and as one of many."""
    sure, likely = set(), set()
    for copies, farthest in enumerate(FARTHEST[: max((int(patients[-1]) + 1) // FEWEST_PATIENTS - 1, 1)], 1):
        chances = [_chances(near, copies, farthest) for near in views]
        for near, chance in zip(views, chances, strict=True):
            sure |= _mutual(near, patients, copies, chance < CHANCE / len(patients))
        clearest = int(np.argmin([np.log(chance + 1e-12).mean() for chance in chances]))
        rows = _widespread(chances[clearest], views[clearest], patients, copies)
        likely |= _mutual(views[clearest], patients, copies, rows)
    return sure, likely


def _refuse_blurred(sure: set[Pair], likely: set[Pair], names: Sequence[str]) -> None:
    """Refuse a table whose many copies are mostly on the edge of being found, as others must have been missed."""
    certain, found = ({patient for pair in pairs for patient in pair} for pairs in (sure, sure | likely))
    if 2 * len(certain) < len(found) < NEARLY_ALL * len(names):
        pairs = sorted({tuple(sorted(names[patient] for patient in pair)) for pair in sure | likely})
        raise InputError(
            "Many patients seem to have been entered more than once, and not all of them can be told: "
            f"{described(pairs)}. Give each patient's rows one ID, or keep one entry of each."
        )


def _widespread(chances: Floats, near: likeness.Neighbours, patients: Integers, copies: int) -> Flags:
    """Find the rows that are copies because too many are likely ones, though each alone could be chance."""
    from scipy.stats import binom

    likely = chances < LIKELY
    pairs = len(set(patients[likely])) // 2
    if likely.mean() < WIDESPREAD or binom.sf(pairs - 1, patients[-1] // 2 + 1, LIKELY) > CHANCE / 10:
        return np.zeros_like(likely)
    paired = {own for own, _ in _mutual(near, patients, copies, np.ones_like(likely))}
    within = near.distances[:, copies - 1]
    if len(paired) >= NEARLY_ALL * (patients[-1] + 1):
        return within <= 2.5 * np.median(within[likely])
    return likely | ((chances < 1) & (within <= 1.25 * np.median(within[likely])))


def _chances(near: likeness.Neighbours, copies: int, farthest: float) -> Floats:
    """For each row, the chance that so many distinct patients are as near; 1 where they are too far to be copies."""
    within, beyond = near.distances[:, copies - 1], near.distances[:, copies]
    usual = np.median(near.distances[:, near.distances.shape[1] // 2])
    close = (within <= np.minimum(farthest, GAP * np.minimum(beyond, usual))) & (beyond < likeness.APART)
    share = within / np.minimum(beyond, LONELY * usual)
    return np.where(close, share ** (1 / np.maximum(near.spacing(copies), 1e-3)), 1)


def _mutual(near: likeness.Neighbours, patients: Integers, copies: int, rows: Flags) -> set[Pair]:
    """Pair these rows' patients with those of their nearest who have them among their own nearest."""

    def nearest(chosen: Flags) -> set[Pair]:
        others = near.patients[chosen, :copies].ravel().tolist()
        return set(zip(patients[chosen].repeat(copies).tolist(), others, strict=True))

    return nearest(rows) & {(other, own) for own, other in nearest(np.ones_like(rows))}


def _namesakes(scores: Floats, patients: Integers, names: Sequence[str], labels: Labels) -> set[Pair]:
    """Give the patients whose IDs differ only in case or a suffix, if their features bear that out.

    These need not be near-copies: another slice or another scan is only more alike than most other patients are.
    """
    from scipy.stats import binom

    families = _families(names)
    pairs = sorted({pair for family in families if len(family) <= 3 for pair in combinations(family, 2)})
    chains = sorted({pair for family in families for pair in pairwise(family)})
    # The slices of a patient share a label, and the patients of a small site seldom do.
    share_labels = bool(labels and chains) and all(labels[a] == labels[b] for a, b in chains)
    if not (pairs or share_labels):
        return set()
    starts = np.unique(patients, return_index=True)[1]
    between = np.minimum.reduceat(np.vstack(list(likeness.patient_distances(scores, patients))), starts)

    def places(a: int, b: int) -> list[int]:
        return [int((between[own] <= between[a, b]).sum()) for own in (a, b)]

    def borne_out(related: list[Pair], least_share: float) -> bool:
        alike = sum(sum(places(*pair)) / 2 <= max(len(names) / 10, 1) for pair in related)
        chance = binom.sf(alike - 1, len(related), max(0.1, 1 / (len(names) - 1)))
        return bool(alike >= least_share * len(related) and chance < CHANCE / 10)

    if share_labels and borne_out(chains, 0):
        return set(chains)
    if borne_out(pairs, 0.5):
        return set(pairs)
    return {pair for pair in pairs if len(pairs) <= len(names) / 20 and max(places(*pair)) == 1}


def _families(names: Sequence[str]) -> list[list[int]]:
    """Group the IDs that are the same but for case or a suffix."""
    families = defaultdict(set)
    for number, name in enumerate(names):
        for stem in (name.casefold(), _SUFFIX.sub("", name.casefold())):
            families[stem].add(number)
    return [sorted(family) for family in families.values() if len(family) <= max(3, len(names) // FEWEST_FAMILIES)]
