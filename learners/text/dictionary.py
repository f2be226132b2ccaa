"""Packs WordNet's single words into the hash table that dictionary.h reads in place."""

import struct
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

SLOTS = 1 << 17
SENSES = 3
ENTRY = struct.Struct(f"=2I{SENSES}II")  # DictionaryEntry


def rows(file: Path) -> Iterator[list[str]]:
    return (line.split() for line in file.read_text(encoding="latin-1").splitlines() if not line.startswith(" "))


def main(wordnet: Path, output: Path) -> None:
    uses = Counter[str]()
    for sense, _, count in rows(wordnet / "cntlist.rev"):
        uses[sense.partition("%")[0]] += int(count)
    broader = {int(row[0]): int(row[row.index("@") + 1]) for row in rows(wordnet / "data.noun") if "@" in row}
    senses: dict[str, list[int]] = defaultdict(list)
    for part, name in enumerate(("noun", "verb", "adj", "adv")):
        for word, _, count, *rest in rows(wordnet / f"index.{name}"):
            if word.isalpha():
                senses[word] += [int(offset) | part << 28 for offset in rest[-int(count) :]]

    table = bytearray(SLOTS * ENTRY.size)
    for word, found in sorted(senses.items()):
        key = slot = zlib.crc32(word.encode())
        while ENTRY.unpack_from(table, slot % SLOTS * ENTRY.size)[0]:
            slot += 1
        commonest = (found + [0] * SENSES)[:SENSES]
        ENTRY.pack_into(table, slot % SLOTS * ENTRY.size, key, uses[word], *commonest, broader.get(found[0], 0))
    output.write_bytes(table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
