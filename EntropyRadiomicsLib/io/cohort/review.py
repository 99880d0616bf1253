"""What a user should know of a table that was built: the cases that would fail, and what deserves a look."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.addresses import check_mask_numbers, check_numbers
from EntropyRadiomicsLib.io.cohort.building import Layout
from EntropyRadiomicsLib.io.cohort.matches import Match
from EntropyRadiomicsLib.io.cohort.pairing import Draft
from EntropyRadiomicsLib.io.cohort.tree import Tree


def problems(tree: Tree, layout: Layout) -> list[str]:
    """A line for each reason why a case cannot be measured as it stands, which starts with its patient."""
    lines = []
    for row in layout.rows:
        own = [*_undecided(tree, row), *_stack_faults(tree, row), *_open_volumes(tree, row)]
        if layout.has_masks and (bare := [n for n, found in row.images.items() if found and not _masks(row, n)]):
            own.append(f"there is no mask{f' for {listing(bare)}' if any(bare) else ''}. Add one, or remove the row.")
        lines += [f"{row.values['patient']}: {problem}" for problem in own]
    return list(dict.fromkeys(lines))


def _masks(row: Draft, sequence: str) -> list[Match]:
    return row.masks.get(sequence) or row.masks.get("", [])


def _undecided(tree: Tree, row: Draft) -> Iterator[str]:
    for column, found in row.cells.items():
        paths = listing((tree.shown(match.path) for match in found), 4)
        if len(found) > 1:
            yield f"several files fit {column}: {paths}. Narrow the pattern, or leave one in the table's cell."
        elif found and found[0].is_partial:
            yield f"the pattern of {column} matches only a part of the series {paths}. Let it match the folder."


def _open_volumes(tree: Tree, row: Draft) -> Iterator[str]:
    for sequence, images in row.images.items():
        if len(images) != 1 or not (series := images[0].series) or not series.volumes:
            continue
        number, count = int(images[0].volume[1:] or 0), len(series.volumes)
        is_named = any(mask.series and mask.series.instances & series.instances for mask in _masks(row, sequence))
        if not (1 <= number <= count or (is_named and not images[0].volume)):
            yield f"{tree.shown(images[0].path)} has {count} volumes. End its pattern with one of #1 to #{count}."


def _stack_faults(tree: Tree, row: Draft) -> Iterator[str]:
    for sequence, images in row.images.items():
        stacks = [found[0] for found in (images, _masks(row, sequence)) if len(found) == 1 and found[0].numbers]
        names = [tree.shown(stack.path).removesuffix(stack.volume) for stack in stacks]
        try:
            for name, stack in zip(names, stacks, strict=True):
                check_numbers(name, stack.numbers)
            if len(stacks) == 2:
                check_mask_numbers(names[1], stacks[1].numbers, stacks[0].numbers)
        except InputError as error:
            yield str(error)


def doubts(layout: Layout) -> Iterator[str]:
    rows = layout.rows
    present = {row.values["patient"] for row in rows}
    if absent := [patient for patient in layout.homes.values() if patient and patient not in present]:
        yield f"These have none of the sequences, and so no row: {listing(absent)}."
    for name in dict.fromkeys(name for row in rows for name in row.images):
        if lacking := _patients([row for row in rows if not row.images.get(name)]):
            yield f"There is no {name} image for {lacking}."
        scans = (found[0].series for row in rows if len(found := row.images.get(name, [])) == 1)
        if len(kinds := Counter(f"{one.modality} '{one.description}'" for one in scans if one)) > 1:
            told = listing((f"{kind} ({count:,})" for kind, count in kinds.most_common()), 6)
            yield f"The {name or 'chosen'} series are described differently: {told}. Check that they are alike."
        yield from _doubts_on_volumes(name, rows)
    yield from _doubts_on_repeats(rows)
    if not layout.has_masks:
        yield "There are no masks, so each image is measured whole."
    yield from _doubts_on_masks(rows)


def _doubts_on_volumes(name: str, rows: list[Draft]) -> Iterator[str]:
    """The Nth volume is another b-value or echo where a patient was scanned with more of them."""
    kinds: dict[str, list[Draft]] = defaultdict(list)
    for row in rows:
        if len(found := row.images.get(name, [])) == 1 and found[0].series and found[0].volume:
            titles = dict(enumerate(found[0].series.volumes, 1))
            kinds[titles.get(int(found[0].volume[1:]), "")].append(row)
    if len(kinds.keys() - {""}) > 1:
        told = listing((f"{title} for {_patients(own)}" for title, own in kinds.items() if title), 4)
        yield f"The {name or 'chosen'} volumes differ: {told}. Correct the number after # in the table's cells."


def _doubts_on_repeats(rows: list[Draft]) -> Iterator[str]:
    counts = Counter(row.values["patient"] for row in rows)
    if repeated := [patient for patient, count in counts.items() if count > 1]:
        names = dict.fromkeys(name for row in rows for name in row.values)
        differing = [n for n in names if len({(r.values["patient"], r.values.get(n)) for r in rows}) > len(counts)]
        advice = f" Their rows differ in {listing(differing)}: if those are different people, give each their own ID."
        text = f"These have several rows, and each counts as one patient: {listing(repeated, 5)}."
        yield text + advice * bool(differing)


def _doubts_on_masks(rows: list[Draft]) -> Iterator[str]:
    borrowed: dict[str, list[Draft]] = defaultdict(list)
    served: dict[tuple[str, str], set[str]] = defaultdict(set)
    segments: dict[str, None] = {}
    for row in rows:
        for name, images in row.images.items():
            if len(images) != 1 or len(masks := _masks(row, name)) != 1:
                continue
            served[name, masks[0].path].add(images[0].path)
            if (scan := images[0].series) and (drawn := masks[0].series) and drawn.is_mask:
                segments |= dict.fromkeys(drawn.segments if len(drawn.segments) > 1 else ())
                if not drawn.is_drawn_on(scan):
                    borrowed[name].append(row)
    for name, own in borrowed.items():
        yield (
            f"The mask of the {name or 'chosen'} series was drawn on another series, for {_patients(own)}. It is "
            "placed by its position in the patient, with no registration."
        )
    if reused := [Path(mask).name for (_, mask), images in served.items() if len(images) > 1]:
        yield f"These masks each serve different scans in several rows: {listing(reused, 3)}. Check that they should."
    if segments:
        yield f"The masks have several segments ({listing(segments)}), and all are measured. To choose, use --segment."


def _patients(rows: list[Draft]) -> str:
    patients = dict.fromkeys(row.values["patient"] for row in rows)
    return f"{counted(len(patients), 'patient')} ({listing(patients, 5)})" if patients else ""


def unused_files(tree: Tree, layout: Layout) -> list[Path]:
    """Those that are in no row, and in none of the series that are listed."""
    used = {file for row in layout.rows for found in row.cells.values() for match in found for file in match.files}
    used.update(file for home in layout.homes for series in tree.series(home) for file in series.files)
    return [file for file in tree.files.values() if file not in used]
