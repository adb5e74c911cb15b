# Turns a --stats report into a table of compartments and a table of crossings.

def spaces($width): " " * ([$width - length, 0] | max) // "";
def left($width): . + spaces($width);
def right($width): tostring | spaces($width) + .;
def total: map(.count) | add // 0;

.edges as $edges
| ([.compartments[].name, "Compartment" | length] | max + 2) as $width
| ("Compartment" | left($width)) + ("Calls in" | right(10)) + ("Calls out" | right(11)),
  (.compartments[].name as $name
   | ($name | left($width))
     + ($edges | map(select(.callee == $name)) | total | right(10))
     + ($edges | map(select(.caller == $name)) | total | right(11))),
  "",
  ("Caller" | left($width)) + ("Callee" | left($width)) + ("Crossings" | right(10)),
  ($edges | sort_by(-.count)[]
   | (.caller | left($width)) + (.callee | left($width)) + (.count | right(10))),
  "",
  "\(.compartments | length) compartments, \(.transitions) transitions"
