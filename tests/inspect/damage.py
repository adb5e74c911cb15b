"""Overwrites bytes of a program's headers and tables; check must end in a status of its own."""
import random
import subprocess
import sys
from pathlib import Path

original = Path(sys.argv[1]).read_bytes()
in_use = [i for i in range(len(original)) if any(original[i & ~7:(i & ~7) + 8])]
chance = random.Random(1)
statuses = set()
for attempt in range(300):
    damaged = bytearray(original)
    for place in chance.sample(in_use, 6):
        damaged[place] = chance.choice([0, 1, 0x7f, 0xff, chance.randrange(256)])
    Path("damaged").write_bytes(damaged)
    result = subprocess.run(["cloison", "check", "./damaged"], capture_output=True)
    assert result.returncode in (0, 125, 126, 127), (attempt, result)
    assert result.returncode == 0 or result.stderr.startswith(b"cloison: "), (attempt, result)
    statuses.add(result.returncode)
assert {0, 125} <= statuses, statuses
