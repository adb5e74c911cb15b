"""usage: random_graphs.py FIRST-SEED COUNT. Compares cheritree with a plain walk of each graph."""
import random
import subprocess
import sys

import report

GLOBALS, GLOBAL_BYTES, ROOT = 4, 40, 4


def make_graph(chance):
    count = chance.choice([8, 60, 900])
    sizes = [GLOBAL_BYTES] * GLOBALS + [64] + [
        chance.randrange(chance.choice([16, 130, 130, 2100, 4200, 20000])) for _ in range(count)]
    words = {}
    for _ in range(int(count * chance.choice([1.5, 2.5, 4])) + 4):
        node = chance.randrange(len(sizes)) if len(words) > 3 else ROOT
        other = chance.randrange(len(sizes) if chance.random() < 0.95 else GLOBALS)
        # Just past a global lies its neighbour.
        last = sizes[other] - (other < GLOBALS)
        if sizes[node] >= 8:
            words[node, chance.randrange(sizes[node] // 8) * 8] = (
                "seal" if chance.random() < 0.1 else "link", other,
                chance.choice([0, last, chance.randint(0, last)]))
    freed = {node for node in range(ROOT + 1, len(sizes)) if chance.random() < 0.1}
    return sizes, words, freed


def distances(sizes, words, freed):
    found, queue = {ROOT: 1}, [ROOT]
    for node in queue:
        for (holder, _), (verb, other, _) in words.items():
            if holder == node and verb == "link" and other not in freed and other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return {node: distance for node, distance in found.items() if sizes[node]}


def check(seed):
    sizes, words, freed = make_graph(random.Random(seed))
    script = [f"{'global' if node < GLOBALS else 'block'} {node} {size} 0 0"
              for node, size in enumerate(sizes)]
    script += [f"{verb} {node} {offset} {other} {into}"
               for (node, offset), (verb, other, into) in words.items()]
    script += [f"free {node} 0 0 0" for node in sorted(freed)]
    output = subprocess.run(
        ["cheritree", "--at", "one_visit", "--heap", "colored" if seed % 3 else "quarantine",
         "--json", "reach.json", *(f"--why=global_{node}" for node in range(GLOBALS)), "./main"],
        input="\n".join(script), stdout=subprocess.PIPE, text=True, check=True).stdout
    starts = [int(line, 16) for line in output.splitlines() if line.startswith("0x")]

    wanted = distances(sizes, words, freed)
    result = report.load("reach.json")
    assert sorted(report.lines(result)) == sorted(
        f"{starts[node]:#x} {starts[node] + sizes[node]:#x} rw main "
        f"{'data' if node < GLOBALS else 'heap'}" for node in wanted), f"seed {seed}: intervals"
    links = {(holder, other) for (holder, _), (verb, other, _) in words.items() if verb == "link"}
    for node, answer in enumerate(result["why"]):
        path = [starts.index(int(step["start"], 16)) for step in answer["path"]]
        assert len(path) == wanted.get(node, 0), f"seed {seed}: the path's length"
        assert set(zip(path, path[1:])) <= links, f"seed {seed}: a step that is no pointer"
    return len(wanted), len(sizes) - len(wanted)


first, count = map(int, sys.argv[1:])
reached, unreached = map(sum, zip(*map(check, range(first, first + count))))
print(f"{reached} nodes reached, {unreached} not")
assert reached > 10 * count and unreached > 10 * count, "these graphs test too little"
