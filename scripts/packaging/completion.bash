# shellcheck shell=bash
# Bash completion for Cloison's commands. Their --help says which words there are.

# _cloison_offer WORDS
_cloison_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _cloison_value OPTION PLACEHOLDER
_cloison_value() {
    case $1:$2 in
    --heap:*) _cloison_offer "colored quarantine $([[ ${COMP_WORDS[0]} != *cheritree ]] || echo none)" ;;
    --format:*) _cloison_offer 'dot json' ;;
    *:PID) _pids ;;
    *:FILE | *:PATH | *:CORE) _filedir ;;
    esac
}

# _cloison_words FIRST HELP: completes the options from word FIRST on, and then the program.
_cloison_words() {
    local index=$1 options placeholder
    options=$(grep -Eo '(^| |\[)--?[a-z][-a-z0-9]*' <<<"$2" | tr -d ' [' | sort -u)
    for (( ; index < COMP_CWORD; index++)); do
        local word=${COMP_WORDS[index]}
        [[ $word == -* ]] || break
        if [[ $word == -- ]]; then
            _command_offset $((index + 1))
            return
        fi
        [[ $2 =~ [\ \[]"$word"\ ([A-Z][A-Za-z.]*|dot) ]] || continue
        placeholder=${BASH_REMATCH[1]}
        # Readline makes three words of --option=value.
        [[ ${COMP_WORDS[index + 1]} != = ]] || ((++index))
        if ((++index >= COMP_CWORD)); then
            cur=${cur#=}
            _cloison_value "$word" "$placeholder"
            return
        fi
    done
    if ((index == COMP_CWORD)) && [[ $cur == -* ]]; then
        _cloison_offer "$options"
    else
        _command_offset "$index"
    fi
}

_cloison() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword
    _init_completion || return
    if [[ " ${COMP_WORDS[*]}" == *cheritree" --diff "* && $cur != -* ]]; then
        _filedir
    elif [[ ${1##*/} == cheritree ]]; then
        _cloison_words 1 "$("$1" --help 2>/dev/null)"
    elif ((COMP_CWORD == 1)); then
        _cloison_offer "$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    else
        _cloison_words 2 "$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)"
    fi
}

complete -F _cloison cloison cheritree
