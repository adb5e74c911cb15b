#!/usr/bin/python3
"""Reads strace's log of a program's first thread, from where that starts a second."""
import mmap
import re
import sys

DEVICE_FD, HUGE_FD = 100, 101
PAST_ANY_FILE = 1 << 60


def without(ranges, low, high):
    parts = [(a, min(b, low), call) for a, b, call in ranges]
    parts += [(max(a, high), b, call) for a, b, call in ranges]
    return [part for part in parts if part[0] < part[1]]


def overlapping(ranges, low, high):
    return [call for a, b, call in ranges if a < high and b > low]


def whole_pages(size):
    return -(-size // mmap.PAGESIZE) * mmap.PAGESIZE


opened, has_threads, end_of_heap, keyed_count, device_protections = [], False, 0, 0, []
for line in sys.stdin:
    has_threads |= line.startswith("clone3(")
    match = re.match(r"(mmap|munmap|mprotect|pkey_mprotect|brk)\((.*)\) += (0|0x\w+)$", line)
    if not match:
        continue
    name, result = match[1], int(match[3], 0)
    words = [int(word, 0) for word in match[2].split(", ")]
    if name == "brk":
        if has_threads and result > end_of_heap:
            opened.append((whole_pages(end_of_heap), whole_pages(result), line))
        end_of_heap = result
        continue
    low = result if name == "mmap" else words[0]
    high = low + whole_pages(words[1])
    if name == "mmap" and (words[4] == HUGE_FD or words[5] == PAST_ANY_FILE):
        continue
    openers = overlapping(opened, low, high)
    if name == "pkey_mprotect" and words[3] and has_threads:
        assert not openers, f"open too early: {openers}"
        keyed_count += 1
    elif name == "mprotect" and not words[2] & mmap.PROT_WRITE and words[2] & mmap.PROT_EXEC:
        assert not openers, f"code was open: {openers}"
    elif name == "munmap":
        assert not openers, f"never had a key: {openers}"
    if name != "mprotect":
        opened = without(opened, low, high)
    is_secret = name == "mmap" and words[3] & mmap.MAP_SHARED and words[2]
    if name == "mmap" and words[4] == DEVICE_FD:
        device_protections.append(words[2])
    elif has_threads and name in ("mmap", "mprotect") and (words[2] & mmap.PROT_WRITE or is_secret):
        opened.append((low, high, line))
assert keyed_count > 20, keyed_count
# A driver sees one call, as the program made it.
assert device_protections == [mmap.PROT_READ | mmap.PROT_WRITE], device_protections
