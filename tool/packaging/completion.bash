# shellcheck shell=bash
# Bash completion for unskip.
_unskip() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} word command='' words
    local commands='scan verify fix edit explain restore init doctor hook bot export import bisect'
    local filters='--kind --verdict --sdk-version' configuring='--option --preset'

    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && " $commands " == *" $word "* ]]; then command=$word; fi
    done
    case $command in
    '') words="$commands --version" ;;
    scan) words="$filters --since --history --no-cache" ;;
    verify) words="$filters $configuring --verbose --plan --fresh" ;;
    fix) words="$filters $configuring --verbose --branch --dry-run --annotate --narrow --fresh" ;;
    bot) words="$configuring --verbose --branch --dry-run --annotate --narrow --fresh" ;;
    bisect) words="$configuring --verbose --test --fresh" ;;
    export) words="$configuring --verbose --branch --annotate --narrow --fresh" ;;
    import) words="$filters $configuring --verbose --branch --dry-run" ;;
    restore) words='--branch --dry-run' ;;
    edit) words=--dry-run ;;
    init) words="$configuring --dry-run" ;;
    doctor) words="$configuring --verbose --no-build" ;;
    hook) words=--install ;;
    esac
    case $previous in
    --format) words='text json sarif markdown html' ;;
    --kind) words='disabled-test tolerance broken-test skip' ;;
    --verdict) words='stale loose needed flaky unproven held' ;;
    -C | --directory | --config | --state | -j | --jobs | --branch | --since | --sdk-version | --option | --preset | --test) return ;;
    *)
        if [[ -n $command && $current != -* ]]; then return; fi
        words+=' --directory --config --state --format --jobs --help'
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _unskip unskip
