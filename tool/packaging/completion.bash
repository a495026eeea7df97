# shellcheck shell=bash
# Bash completion for unskip, as `unskip --generate=bash` prints it.

# Prints what may follow a command, no command, or a flag that takes a value. Fails for any other word.
_unskip_after() {
    case $1 in
    # GENERATED
    *) return 1 ;;
    esac
}

_unskip() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} word command='' words

    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $word != -* ]] && _unskip_after "$word" >/dev/null; then command=$word; fi
    done
    if [[ $previous != -* ]] || ! words=$(_unskip_after "$previous"); then
        if [[ -n $command && $current != -* ]]; then return; fi
        words=$(_unskip_after "$command")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _unskip unskip
