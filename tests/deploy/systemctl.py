"""systemctl.py ROOT VERB [NAME]: stands in for systemd, for one forking service under ROOT."""
import glob
import os
import shlex
import signal
import subprocess
import sys
import time

root, verb, *names = sys.argv[1:]


def read_unit(name):
    settings = {}
    for path in [f"{root}/lib/systemd/system/{name}.service",
                 *glob.glob(f"{root}/etc/systemd/system/{name}.service.d/*.conf")]:
        for key, sign, value in (line.strip().partition("=") for line in open(path)):
            assert not (key == "ExecStart" and value and settings.get(key)), "ExecStart= twice"
            if sign:
                settings[key] = value
    return settings


def run(unit, key):
    lines = open(unit["EnvironmentFile"]) if "EnvironmentFile" in unit else []
    variables = dict(line.strip().split("=", 1) for line in lines)
    words = [part for word in shlex.split(unit[key])
             for part in (variables[word[1:]].split() if word.startswith("$") else [word])]
    subprocess.run(words, check=True, stdin=subprocess.DEVNULL)


def wait_until(is_true):
    for _ in range(1200):
        if is_true():
            return
        time.sleep(0.05)
    sys.exit(f"systemctl {verb}: the service does not answer")


def workers(unit):
    pid = open(unit["PIDFile"]).read().strip() if os.path.exists(unit["PIDFile"]) else ""
    found = subprocess.run(["grep", "-lsx", f"PPid:.{pid}", *glob.glob("/proc/[0-9]*/status")],
                           stdout=subprocess.PIPE)
    return set(found.stdout.split())


for unit in map(read_unit, names):
    assert verb in ("start", "stop", "restart", "reload")
    if verb in ("stop", "restart") and os.path.exists(unit["PIDFile"]):
        os.kill(int(open(unit["PIDFile"]).read()), signal.SIGQUIT)
        wait_until(lambda: not os.path.exists(unit["PIDFile"]))
    if verb in ("start", "restart"):
        os.makedirs(f"{root}/var/log/{unit.get('LogsDirectory', '')}", exist_ok=True)
        run(unit, "ExecStart")
        wait_until(lambda: workers(unit))
    if verb == "reload":
        old = workers(unit)
        run(unit, "ExecReload")
        wait_until(lambda: (now := workers(unit)) and not now & old)
