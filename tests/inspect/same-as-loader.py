"""Compares the import graph of a program with the bindings that the loader reports."""
import json
import os
import re
import subprocess
import sys

graph = json.loads(subprocess.check_output(["cloison", "graph", "--format=json", sys.argv[1]]))
owner = {os.path.realpath(path): compartment["name"]
         for compartment in graph["compartments"] for path in compartment["objects"]}
program = graph["compartments"][0]["name"]
found = {(edge["caller"], edge["callee"], each["symbol"]): each["kind"]
         for edge in graph["edges"] for each in edge["imports"]}

switches = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1",
            "LD_DEBUG": "bindings"}
log = subprocess.run([graph["program"]], env=switches, capture_output=True, text=True).stderr
bound = set()
for caller, callee, symbol in re.findall(r"binding file (/\S+) .* to (/\S+) .* symbol `(.*)'", log):
    bound.add((owner[os.path.realpath(caller)], owner[os.path.realpath(callee)], symbol))

symbols = subprocess.check_output(["readelf", "-W", "--dyn-syms", *owner], text=True)
variables = set(re.findall(r" (?:OBJECT|TLS) .* \w+ ([^@\s]+)(?:@.*)?$", symbols, re.MULTILINE))

# The loader binds everyone to the program's copy of a variable, and under one of its names.
invented = [key for key, kind in found.items() if key not in bound and not (
    kind == "data" and (key[0] == program or (key[0], program, key[2]) in bound))]
missed = [key for key in bound if key[0] != key[1] and key not in found and key[2] not in variables]
assert len(found) > 500, len(found)
assert not invented, invented[:10]
assert not missed, missed[:10]
