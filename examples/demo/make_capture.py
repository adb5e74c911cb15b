#!/usr/bin/env python3
"""Writes a pcap file of mixed, well-formed traffic. The same count gives the same bytes."""

import argparse
import itertools
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from conversations import CONVERSATIONS, Scene

ETHERNET = 1
FILE_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 262144, ETHERNET)
START_MICROSECONDS = 1_700_000_000 * 10**6


def records() -> Iterator[bytes]:
    random = Random(1)
    time = START_MICROSECONDS
    for conversation in itertools.cycle(CONVERSATIONS):
        for frame in conversation(Scene.draw(random)):
            time += random.randrange(50, 5000)
            yield struct.pack("<IIII", *divmod(time, 10**6), len(frame), len(frame)) + frame


def packet_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of packets")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("packets", type=packet_count, nargs="?", default=1000)
    arguments = parser.parse_args()
    capture = FILE_HEADER + b"".join(itertools.islice(records(), arguments.packets))
    try:
        arguments.file.write_bytes(capture)
    except OSError as error:
        sys.exit(f"{parser.prog}: {arguments.file}: {error.strerror}")


if __name__ == "__main__":
    main()
