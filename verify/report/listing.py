"""The catalogue as a list, with nothing judged."""

import re
from collections.abc import Iterator, Sequence

from theorems.catalogue import ENTRIES, TOPICS
from theorems.claim import Assumption, Claim
from theorems.entry import Pitfall, Result
from verify.report.blocks import Block, Code, Line, Quiet, Table

Entry = Result | Pitfall


def matching(*words: str) -> list[Entry]:
    """The entries that match every word: as their topic, as their section, or within their text."""
    return [entry for entry in ENTRIES.values() if all(_matches(entry, word.casefold()) for word in words)]


def _matches(entry: Entry, word: str) -> bool:
    if word in TOPICS:
        return entry.topic == word
    if re.fullmatch(r"§?\d+(\.\d+)*", word):
        return any(f"{section}.".startswith(f"{word.lstrip('§')}.") for section in sections_of(entry))
    kind = "pitfalls" if isinstance(entry, Pitfall) else ""
    said = [entry.id, entry.title, entry.summary, TOPICS[entry.topic], kind]
    return any(word in text.casefold() for text in (*said, *(each.name for each in assumptions_in(entry))))


def sections_of(entry: Entry) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)*", entry.source.partition("section")[2])


def claims_of(entry: Entry) -> tuple[Claim, ...]:
    return entry.parts if isinstance(entry, Result) else (entry.claim,)


def assumptions_in(entry: Entry) -> list[Assumption]:
    """One for each name."""
    return list({each.name: each for claim in claims_of(entry) for each in claim.in_force}.values())


def list_blocks(entries: Sequence[Entry], with_assumptions: bool) -> Iterator[Block]:
    topics = {topic: [each for each in entries if each.topic == topic] for topic in TOPICS}
    rows: list[list[Line]] = []
    for topic, listed in topics.items():
        rows += [[(TOPICS[topic], Quiet(f"  ({topic})"))]] if listed else []
        for entry in listed:
            title = (Quiet("Pitfall: ") if isinstance(entry, Pitfall) else "", entry.title)
            rows.append([("  ", Code(entry.id)), title, Quiet(f"§{', '.join(sections_of(entry))}")])
            if with_assumptions:
                rows += [[f"      {each.name}", Quiet(_says(each)), ""] for each in assumptions_in(entry)]
    yield Table([], rows, "summary")


def _says(assumption: Assumption) -> str:
    return assumption.words or ", ".join(map(str, assumption.conditions))


def list_data(entries: Sequence[Entry]) -> list[dict[str, object]]:
    return [
        {
            "id": entry.id,
            "kind": type(entry).__name__.lower(),
            "title": entry.title,
            "topic": entry.topic,
            "source": entry.source,
            "summary": entry.summary,
            "assumptions": [{"name": each.name, "says": _says(each)} for each in assumptions_in(entry)],
        }
        for entry in entries
    ]
