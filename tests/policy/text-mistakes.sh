#!/bin/bash
# Mistakes in a `Version 1` policy get a place and a cause.
source "$(dirname "$0")/policy.sh"

build_driver canonical
refuses 'Version 2\n' 1:1 'the first line must be "Version 1"'
refuses 'Version 1\ngroup a\n' 2:1 'expected "compartment NAME"'
refuses 'Version 1\n\tlibz.so.1\n' 2:1 'expected "compartment NAME"'
refuses 'Version 1\ncompartment a\n    libz.so.1\n' 3:1 'with a tab, not with spaces'
refuses 'Version 1\ncaller a\ntrust\n' 2:8 'unknown compartment a'
refuses 'Version 1\ncallee *\n' 2:8 'unknown compartment *'
refuses 'Version 1\ncallee [TCB]\nexport to b\n' 3:11 'unknown compartment b'
refuses 'Version 1\ncaller *\n\tmemcpy\n' 3:1 'expected "trust" or "import"'
refuses 'Version 1\ncaller *\n' 3:1 'expected "trust" or "import"'
refuses 'Version 1\ncompartment a\n\tliba.so\r\tlibb.so\n' 3:1 'hold no other break'
refuses 'Version 1\ncompartment \fa\n' 2:1 'hold no other break'
