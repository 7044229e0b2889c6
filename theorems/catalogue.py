"""Every entry that a topic file declares, in the order of the course."""

from difflib import get_close_matches

from theorems import bandits, bellman, concentration, optimality, perturbation
from theorems.claim import Claim
from theorems.entry import Pitfall, Result

_TOPICS = (bellman, optimality, concentration, perturbation, bandits)

ENTRIES: dict[str, Result | Pitfall] = {
    entry.id: entry
    for topic in _TOPICS
    for entry in vars(topic).values()
    if isinstance(entry, Result | Pitfall)
}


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
