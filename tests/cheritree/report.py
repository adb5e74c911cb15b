"""Checks what must hold of every report, and lists its intervals apart from the roots."""
import json
import re
import sys


def bounds(interval):
    return int(interval["start"], 16), int(interval["end"], 16)


def check_totals(part):
    spans = [bounds(interval) for interval in part["intervals"]]
    assert all(start < end for start, end in spans), "an empty interval"
    assert all(a[1] <= b[0] for a, b in zip(spans, spans[1:])), "unsorted, or overlapping"
    sizes = [(end - start, "w" in interval["permissions"])
             for (start, end), interval in zip(spans, part["intervals"])]
    assert part["reachable_bytes"] == sum(size for size, _ in sizes)
    assert part["writable_bytes"] == sum(size for size, is_writable in sizes if is_writable)


def load(path):
    with open(path) as file:
        report = json.load(file)
    assert report["version"] == 1 and report["exact"] is False
    check_totals(report)
    check_totals(report["hardware"])
    assert report["hardware"]["reachable_bytes"] > report["reachable_bytes"]
    assert all(each["hardware_permissions"] == each["permissions"] for each in report["intervals"])
    return report


def lines(report):
    """Without the C library's code, to which a GOT leads, and what a split object has in common."""
    for interval in report["intervals"]:
        owner = re.sub(r"^.*:|^lib|\.so$|[][]", "", interval["owner"])
        if not (interval["name"].startswith("its own") or owner == "shared"
                or (owner, interval["kind"]) == ("libc", "code")):
            yield " ".join([interval["start"], interval["end"], interval["permissions"], owner,
                            interval["kind"]])


if __name__ == "__main__":
    print(*sorted(lines(load(sys.argv[1]))), sep="\n")
