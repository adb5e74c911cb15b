"""journal.py COMMAND...: runs it beside a stand-in for journald, and prints each entry as JSON.

It must run in a mount namespace with an empty /run, and fails if the socket's folder exists.
"""
import json
import os
import socket
import subprocess
import sys


def read_fields(datagram):
    while datagram:
        line, datagram = datagram.split(b"\n", 1)
        if b"=" in line:
            name, value = line.split(b"=", 1)
        else:
            size = int.from_bytes(datagram[:8], "little")
            assert datagram[8 + size:9 + size] == b"\n"
            name, value, datagram = line, datagram[8:8 + size], datagram[9 + size:]
        yield name.decode(), value.decode()


os.makedirs("/run/systemd/journal")
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as journal:
    journal.bind("/run/systemd/journal/socket")
    journal.settimeout(0.05)
    command = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
    while True:
        has_ended = command.poll() is not None
        try:
            print(json.dumps(dict(read_fields(journal.recv(1 << 20)))))
        except socket.timeout:
            if has_ended:
                break
