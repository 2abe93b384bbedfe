"""Names that other tools accept."""

import re
from collections.abc import Collection, Iterable, Sequence

from anyascii import anyascii

from kinlang.io.tables import Columns, name_key

LONGEST_IDENTIFIER = 80


def identifiers(names: Iterable[str], fallback: str) -> list[str]:
    """Each name in ASCII letters, digits and underscores. All differ, whatever their case."""
    taken, made = dict[str, int](), []
    for name in names:
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", anyascii(name).replace("'", "")))[:LONGEST_IDENTIFIER]
        stem = unique = (
            stem if stem and not stem.isdigit() else fallback + stem
        )  # Nexus takes 7 for a position.
        while unique.lower() in taken:
            taken[stem.lower()] += 1
            unique = f"{stem}_{taken[stem.lower()]}"
        taken[unique.lower()] = 1
        made.append(unique)
    return made


def ids_or_numbers(ids: Sequence[str], allowed: re.Pattern[str]) -> Sequence[str]:
    """The rows' own IDs if all of them will do, and else their numbers from 1."""
    return ids if all(map(allowed.fullmatch, ids)) else [str(row + 1) for row in range(len(ids))]


def beside(own: Columns, others: Columns, reserved: Collection[str] = ()) -> Columns:
    """The other columns. One whose name is taken gains INPUT_, or goes if it only repeats one of ours.

    An INPUT_ column from an earlier round makes way in the same manner.
    """
    taken, kept = {"", *(name_key(name) for name, _ in own), *map(name_key, reserved)}, {}
    for at in sorted(range(len(others)), key=lambda at: len(name_key(others[at][0]))):
        name, values = " ".join(others[at][0].split()), others[at][1]
        if name_key(name) in taken and any(list(ours) == list(values) for _, ours in own):
            continue
        while name_key(name) in taken:
            name = f"INPUT_{name}"
        taken.add(name_key(name))
        kept[at] = name, values
    return [kept[at] for at in sorted(kept)]
