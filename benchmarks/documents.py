"""Damage documents at random, and read each: `python -m benchmarks.documents [SECONDS] [FILE...]`.

A document may be refused. Any other exception, or a read of more than two seconds, is printed with its seed.
"""

import re
import sys
import time
import traceback
from itertools import count
from pathlib import Path
from random import Random

from verify.reading.argument.sections import arguments_of
from verify.reading.documents.outline import document_of
from verify.reading.errors import Refusal

_PIECE = re.compile(r"\\[A-Za-z]+|\w+|\s+|.")
_SLOW_SECONDS = 2


def damaged(texts: list[str], random: Random) -> str:
    pieces, spare = (_PIECE.findall(random.choice(texts)) for _ in range(2))
    for _ in range(random.randint(1, 8)):
        at, source = random.randrange(len(pieces) + 1), random.randrange(len(spare))
        pieces[at : at + random.choice((0, 1, 1, 5))] = spare[source : source + random.choice((0, 1, 2, 12))]
    return "".join(pieces)


def main(seconds: str = "60", *names: str) -> int:
    paths = map(Path, names) if names else Path("examples").iterdir()
    texts, faults = [each.read_text(encoding="utf-8") for each in sorted(paths) if each.is_file()], 0
    for seed in count():
        if (start := time.process_time()) > float(seconds):
            break
        random = Random(seed)
        try:
            arguments_of(document_of(damaged(texts, random), random.choice(("a.md", "a.tex", "a.txt"))))
        except Refusal:
            pass
        except Exception as error:
            faults += 1
            print(f"seed {seed}:", *traceback.format_exception(error)[-2:])
        if time.process_time() - start > _SLOW_SECONDS:
            faults += 1
            print(f"seed {seed}: slow")
    print(f"{seed:,} documents, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
