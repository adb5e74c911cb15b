#!/usr/bin/env python3
"""Copy a pcap file with each packet cut short at many lengths, as a small snapshot length would."""
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

FILE_HEADER_BYTES = 24
MICROSECOND_AND_NANOSECOND_MAGIC = (0xA1B2C3D4, 0xA1B23C4D)
CUTS_PER_PACKET = 24


def record_header(capture: bytes) -> struct.Struct:
    """Seconds, fraction, captured length and original length, in the file's byte order."""
    if len(capture) >= FILE_HEADER_BYTES:
        for order in "<>":
            if struct.unpack_from(order + "I", capture)[0] in MICROSECOND_AND_NANOSECOND_MAGIC:
                return struct.Struct(order + "4I")
    raise ValueError("not a pcap file; convert it with tcpdump -r OLD -w NEW")


def truncated(capture: bytes) -> Iterator[bytes]:
    header = record_header(capture)
    yield capture[:FILE_HEADER_BYTES]
    at, number = FILE_HEADER_BYTES, 0
    while at + header.size <= len(capture):
        seconds, fraction, captured, original = header.unpack_from(capture, at)
        packet = capture[at + header.size:at + header.size + captured]
        step = len(packet) // CUTS_PER_PACKET + 1
        # Packets of one kind are cut at different places.
        for length in range(1 + number % step, len(packet), step):
            yield header.pack(seconds, fraction, length, original) + packet[:length]
        at, number = at + header.size + captured, number + 1


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: truncate.py IN.pcap OUT.pcap")
    try:
        Path(sys.argv[2]).write_bytes(b"".join(truncated(Path(sys.argv[1]).read_bytes())))
    except (OSError, ValueError) as error:
        sys.exit(f"truncate.py: {sys.argv[1]}: {error}")


if __name__ == "__main__":
    main()
