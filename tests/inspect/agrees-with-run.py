"""Puts ./main under seeded random policies, and compares what check and run make of each."""
import json
import random
import re
import subprocess
import sys
from pathlib import Path

FUNCTIONS = ["store_get", "store_put", "store_real", "store_alias", "store_chosen", "main_hook",
             "getpid", "getppid"]
SYMBOLS = FUNCTIONS + ["codec_run", "codec_level", "store_limit", "store_secret", "store_slot",
                       "opterr", "store_*", "get*", "*_s[el]*"]
VIOLATION = re.compile(r"policy forbids (executing|accessing) (\S+) from ([^\s,;]+)")
chance = random.Random(int(sys.argv[1]))
PARTS = sys.argv[2:]


def some(choices, most):
    return chance.sample(choices, chance.randint(1, min(most, len(choices))))


def random_policy():
    policy, names = {}, PARTS
    if chance.random() < 0.3:
        members = some(PARTS, 2)
        policy["compartments"] = {"group": {"libraries": members}}
        names = [name for name in PARTS if name not in members] + ["group"]
    subjects = names + [name.split(":")[-1] for name in names] + ["lib*"]
    policy["acls"] = [{"subject": chance.choice(subjects),
                       "permissions": chance.choice(["x", "x", "r", "rwx"]),
                       **chance.choice([{"symbols": some(SYMBOLS, 6)},
                                        {"compartments": some(subjects + ["[libc]"], 2)}])}
                      for _ in range(chance.randint(1, 4))]
    if chance.random() < 0.4:
        policy["exports"] = [{"owner": chance.choice(names + ["[libc]"]),
                              "symbols": some(FUNCTIONS, 4), "to": some(names, 1)}]
    if chance.random() < 0.3:
        policy["trusted"] = [{"subject": chance.choice(subjects + ["*"]),
                              "symbols": some(FUNCTIONS, 3), "ifunc": chance.random() < 0.3}]
    if chance.random() < 0.3:
        policy["implied"] = [{"symbols": some(SYMBOLS, 3)}]
    return policy


def cloison(subcommand, *options):
    result = subprocess.run(["cloison", subcommand, "--policy=policy.json", *options, "./main"],
                            capture_output=True, text=True)
    # Either name of a function may stand for it.
    messages = result.stderr.replace("store_alias", "store_real").replace("choice", "store_chosen")
    return result, set(VIOLATION.findall(messages))


seen = set()
for _ in range(25):
    policy = json.dumps(random_policy())
    Path("policy.json").write_text(policy)
    check, predicted = cloison("check", "--json")
    audit, reported = cloison("run", "--audit", "--stats=stats.json")
    assert audit.returncode == 0, (policy, audit)
    assert predicted == reported, (policy, "only check:", predicted - reported,
                                   "only run:", reported - predicted)
    names = [{compartment["name"] for compartment in json.loads(text)["compartments"]}
             for text in (check.stdout, Path("stats.json").read_text())]
    assert names[0] == names[1], (policy, names)

    run, fatal = cloison("run")
    assert check.returncode == bool(predicted) == bool(run.returncode), (policy, check, run)
    assert len(fatal) == bool(predicted) and fatal <= predicted, (policy, run)
    seen |= predicted
assert len(seen) >= 10, seen
