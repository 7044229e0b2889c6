"""Every entry that a topic file declares, in the order of the course."""

from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules

import theorems
from theorems.claim import Claim
from theorems.entry import Pitfall, Result

TOPICS = {
    "returns": "Returns",
    "bellman": "Values and Bellman equations",
    "optimality": "Optimality",
    "value-iteration": "Value iteration",
    "learning": "Sampled updates and policy gradient",
    "concentration": "Concentration and confidence sets",
    "perturbation": "Model error",
    "bandits": "Bandits",
    "regret": "Episodic regret and PAC",
    "optimism": "Optimism",
    "plug-in": "Plug-in planning",
    "coverage": "Coverage",
    "approximation": "Function approximation",
}


def _declared() -> list[Result | Pitfall]:
    files = [each.name for each in iter_modules(theorems.__path__) if not each.ispkg]
    found = [
        value
        for name in files
        if name != "catalogue"
        for value in vars(import_module(f"theorems.{name}")).values()
    ]
    entries = [value for value in found if isinstance(value, Result | Pitfall)]
    return sorted(entries, key=lambda entry: list(TOPICS).index(entry.topic))


ENTRIES = {entry.id: entry for entry in _declared()}


class UnknownEntry(LookupError):
    """An id or a topic that the catalogue does not have."""


def select(*names: str) -> list[Result | Pitfall]:
    """The entries with these ids or topics, in any letter case. No name selects all of them."""
    known = sorted({name for entry in ENTRIES.values() for name in (entry.id, entry.topic)})
    wanted = [name.lower() for name in names]
    for name in wanted:
        if name not in known:
            close = [each for each in known if name in each] or get_close_matches(name, known)
            hint = f" Did you mean {' or '.join(close[:3])}?" if close else ""
            raise UnknownEntry(f"the catalogue has no result or topic '{name}'.{hint}")
    return [entry for entry in ENTRIES.values() if not wanted or {entry.id, entry.topic} & set(wanted)]


def claim_named(name: str) -> Claim:
    """A pitfall's claim by its id, or a result's part or near miss as "id/name"."""
    entry_id, _, wanted = name.lower().partition("/")
    if entry_id not in ENTRIES:
        select(entry_id)
        raise UnknownEntry(f"'{entry_id}' is a topic, where the id of one result is needed")
    entry = ENTRIES[entry_id]
    if isinstance(entry, Pitfall):
        return entry.claim
    claims = {claim.name: claim for claim in (*entry.parts, *entry.near_misses)}
    if not wanted and len(entry.parts) == 1:
        return entry.parts[0]
    if wanted not in claims:
        raise UnknownEntry(f"name one of {', '.join(f'{entry_id}/{each}' for each in claims)}")
    return claims[wanted]
