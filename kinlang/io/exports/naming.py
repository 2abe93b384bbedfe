"""Names that other tools accept."""

import re
from collections.abc import Collection, Iterable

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


def beside(own: Columns, others: Columns, reserved: Collection[str] = ()) -> Columns:
    """The other columns. One whose name is taken gains INPUT_, or goes if it only repeats one of ours."""
    taken, kept = {"", *(name_key(name) for name, _ in own), *map(name_key, reserved)}, []
    plain = {name_key(name) for name, _ in others}
    for name, values in others:
        if name_key(name) in taken and any(list(ours) == list(values) for _, ours in own):
            continue
        name = new = " ".join(name.split())
        while name_key(new) in taken or (new != name and name_key(new) in plain):
            new = f"INPUT_{new}"
        taken.add(name_key(new))
        kept.append((new, values))
    return kept
