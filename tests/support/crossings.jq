# Prints how a --stats report differs from the crossings given as arguments (see compare.sh).

def short: sub("^.*:"; "") | if . == "[libc]" then "libc" else sub("^lib(?<n>.*)\\.so.*$"; .n) end;
def own: IN("main", "one", "two", "plugin");
def bound($default): if . == "" then $default else tonumber end;

[.edges[] | {caller: (.caller | short), callee: (.callee | short), count}
          | select(.caller != .callee) | .name = "\(.caller)-\(.callee)"] as $edges
| [$ARGS.positional[] | split("=") | {name: .[0], range: (.[1] // "1..")}] as $wanted
| [($wanted[]
    | .name as $name
    | ([$edges[] | select(.name == $name) | .count] | add // 0) as $count
    | (.range | split("..")) as $bounds
    | select($count < ($bounds[0] | bound(0)) or $count > ($bounds[-1] | bound(infinite)))
    | "\($name) crosses \($count) times, not \(.range)"),
   ($edges[]
    | select((.caller | own) and (.callee | own) and .count > 0)
    | select(.name | IN($wanted[].name) | not)
    | "\(.name) crosses \(.count) times, and never should"),
   (select(.transitions != ([.edges[].count] | add // 0))
    | "the edges do not add up to \(.transitions) transitions")]
| select(length > 0)
| .[], "all crossings: \([$edges[] | "\(.name)=\(.count)"] | join(" "))"
