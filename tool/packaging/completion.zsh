#compdef unskip
# Zsh completion for unskip, as `unskip --generate=zsh` prints it.

local state line help='--help[show options and examples]'
local -a reply

# Sets `reply` to what may follow a command, or no command.
_unskip_after() {
    case $1 in
    # GENERATED
    *) reply=() ;;
    esac
}

_unskip_after ''
_arguments -C $reply $help '--version[show the version]' '*::word:->words' && return
[[ $state == words ]] || return
_unskip_after "$line[1]"
_arguments $reply $help
