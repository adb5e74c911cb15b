"""Follows a page in one shell: saves the blocks headed by a file name, and runs the transcripts."""
import re
import shlex
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"(?:^`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
END = "<end of step>"


def as_pattern(output):
    """A line of three dots stands for any lines, and three dots within a line for any text."""
    return "".join(r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
                   for line in output.splitlines(keepends=True))


script, steps = "", []
for name, language, text in BLOCK.findall(Path(sys.argv[1]).read_text()):
    if name:
        script += f"printf %s {shlex.quote(text)} >{name}\n"
        continue
    assert language == "console", f"this block is neither saved nor run:\n{text}"
    for command, output in STEP.findall(text):
        command = command.replace("\n> ", "\n")
        steps.append((command, output))
        script += f"{command}echo \"{END}$?\"\n"

printed = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                         text=True).stdout
results = re.findall(rf"(.*?){END}(\d+)\n", printed, re.DOTALL)
assert steps and len(results) == len(steps), printed
faults = [f"$ {command}ended with {status} and printed:\n{found}where the page has:\n{wanted}"
          for (command, wanted), (found, status) in zip(steps, results)
          if status != "0" or not re.fullmatch(as_pattern(wanted), found)]
sys.exit("\n".join(faults) or None)
