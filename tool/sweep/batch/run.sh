#!/bin/sh
# Runs a bundle of unskip's on a device: run.sh RESULTS_DIR
#
# `plan.sh` beside it sets every variable that is not set here, defines the commands, and lists the steps. This script
# holds no rule and gives no verdict: unskip reads every run's output anew. run.ps1 is its twin.
#
# It is written for dash, bash, BusyBox and Android's mksh, whose numbers have 32 bits, and uses no awk or sed.
# shellcheck disable=SC2034,SC2154,SC2317 # the plan shares the variables, and calls the functions
set -f
unset CDPATH
root=$(cd "$(dirname "$0")" && pwd) || exit 2
own=$root/scratch
scratch=$own/0
NL='
'
TAB=$(printf '\t')
IFS=$NL

# Takes RUNNING NUMBER LIMITS OUTPUT NAME=VALUE... -- COMMAND..., in a session of its own. It prints its process id and the
# test's status, since that of Android 11's setsid, which forks and ends at once, says nothing.
# shellcheck disable=SC2016
LAUNCHER='(
    exec >"$4" 2>&1
    shift 4
    while [ "$1" != -- ]; do export "$1"; shift; done
    shift
    exec "$@"
) &
trap "" HUP INT QUIT TERM USR1 USR2
echo "$2 $$ $! $3" >"$1"
wait $!
echo $$ $?'

# watch PID: ends a test that begins nothing new in time or floods the disk, and the last one if the run itself is killed.
watch() {
    seen='' pid=''
    while sleep 1; do
        [ ! -e "$own/running.$1" ] || IFS=' ' read -r number group pid timeout flood <"$own/running.$1"
        if ! kill -0 "$1" || grep -q "^State:.Z" "/proc/$1/status"; then break; fi
        [ -n "$pid" ] || continue
        state="$number $([ ! -s "$own/heartbeat" ] || grep -a -c -F -f "$own/heartbeat" "$own/output")"
        [ "$state" = "$seen" ] && idle=$((idle + 1)) || idle=0
        seen=$state
        if [ "$idle" -ge "$timeout" ] || [ $(($(wc -c <"$own/output"))) -gt "$flood" ]; then
            : >"$own/hung.$number"
            kill -9 "-$group" "$pid"
        fi
    done
    [ -z "$pid" ] || kill -9 "-$group" "$pid"
    exit
}

# Sets `now`, in hundredths of a second since the start.
read_clock() {
    { IFS=' ' read -r clock _ </proc/uptime; } 2>/dev/null || clock=$(date +%s).00
    : "${epoch:=${clock%.*}}"
    now=$(((${clock%.*} - epoch) * 100 + 1${clock#*.} - 100))
}

# lines_with TEXTS FILE: the lines that hold one of the texts, of which there is one on each line.
lines_with() {
    printf '%s\n' "$1" >"$own/texts"
    grep -a -F -f "$own/texts" "$2" 2>/dev/null
}

# record STEP [ITEM [VALUE]]: adds the last run to the observations, in the format of results_file.h.
record() {
    # The copies cannot grow any more, whatever the test left running.
    for part in report hits; do head -c "$file_bytes" "$scratch/$part" >"$own/$part" 2>/dev/null; done
    head -c $((output_bytes + 1)) "$own/output" >"$own/shown" 2>/dev/null
    : >"$own/marks"
    measure
    if [ "$shown" -gt "$output_bytes" ]; then
        case $1 in
        list) cat "$own/output" ;;
        *) lines_with "${marks:+$marks$NL}$signs" "$own/output" ;;
        esac | head -c "$file_bytes" >"$own/marks"
        { head -c "$end_bytes" "$own/output" && printf '\n[...]\n' && tail -c "$end_bytes" "$own/output"; } >"$own/shown"
        measure
    fi
    printf '%s\n' "run $stamp $count $task $1 $status $hung $took ${3:--} $sizes ${2:--}" >"$own/record"
    cat "$own/shown" "$own/marks" "$own/report" "$own/hits" >>"$own/record"
    sum=$("$digest" <"$own/record")
    printf '%s\n' "${sum%% *}" >>"$own/record"
    cat "$own/record" >>"$results/observations" || exit 1
    count=$((count + 1)) kilobytes=$((kilobytes + total / 1024 + 1))
}

measure() {
    IFS=" $NL"
    # shellcheck disable=SC2046
    set -- $(cd "$own" && wc -c shown marks report hits)
    IFS=$NL
    shown=$1 sizes="$1 $3 $5 $7" total=$9
}

forget_run() {
    rm -rf "$scratch" "$own/output"
    mkdir -p "$scratch/tmp" || exit 1
    status=0 hung=0 took=0
}

note() {
    forget_run
    record "$@"
}

remove_leftovers() {
    (cd "$root" && find build source) | sort - "$root/files" "$root/files" | uniq -u | while IFS= read -r path; do
        case $path in
        */../* | */..) ;;
        build/* | source/*) rm -rf "${root:?}/$path" ;;
        esac
    done
}

# start OUTPUT PROGRAM DIRECTORY NAME=VALUE... -- COMMAND...: sets `ended` to the status.
start() {
    ended=missing
    [ -z "$2" ] || [ -e "$2" ] || return
    ended=$(
        output=$1
        { [ -d "$3" ] || mkdir -p "$3"; } && cd "$3" || exit
        shift 3
        # shellcheck disable=SC2086
        [ -z "$inherited" ] || unset $inherited
        exec $session sh -c "$LAUNCHER" sh "$own/running.$$" "$count" "$timeout $flood_bytes" "$output" "$@" </dev/null 2>/dev/null
    ) 2>/dev/null
    : >"$own/running.$$"
    [ -z "$ended" ] || kill -9 "-${ended% *}" 2>/dev/null
    ended=${ended#* }
    ended=${ended:-137}
}

# The plan's commands are made of these three.
write_flags() { printf %s "$1" >"$scratch/flags"; }
afterwards() { start /dev/null "$@"; }
launch() {
    start "$own/output" "$@"
    status=$ended
    [ ! -e "$own/hung.$count" ] || [ "$status" != 137 ] || hung=1
}

# attempt STEP ITEM [VALUE]: makes and records a run, and tells whether it passed. An item is COMMAND or COMMAND=TEST.
attempt() {
    [ -z "$clean" ] || remove_leftovers
    read_clock
    [ -z "$worked" ] || [ "$kilobytes" -le "$most_kilobytes" ] || close_bundle stopped
    [ -z "$worked" ] || [ -z "$budget" ] || [ $((now + longest)) -le "$budget" ] || close_bundle stopped
    began=$now last_step=$1 last_item=$2 value=${3:-} test=${2#*=}
    test=${test#"$dropped"}
    first=${test%%"$joint"*} rest=${test#*"$joint"}
    forget_run
    "${2%%=*}"
    read_clock
    took=$((now - began)) spent=$((spent + now - began))
    [ "$took" -le "$longest" ] || [ "$hung" = 1 ] || [ "$1" = whole ] || longest=$took
    case $1 in identify | list) ;; *) worked=yes ;; esac
    record "$@"
    [ "$status/$hung" = 0/0 ]
}

# The order of the steps. A jump goes forwards to a label, and `next` is none.
label() { [ "$jump" != "$1" ] || jump=next; }

# step IF_PASSED IF_FAILED ACTION...
step() {
    [ "$jump" = next ] || return 0
    if_passed=$1 if_failed=$2
    shift 2
    "$@" && jump=$if_passed || jump=$if_failed
}

needs_variable() {
    eval "[ \"\${$1+set}\" ]" && return
    echo "run.sh: set $1: the configuration has {env:$1}, whose value does not travel in a bundle" >&2
    exit 2
}

open_bundle() {
    count=0 kilobytes=0 longest=0 worked='' cases='' case_count=0 failures=0
    echo "$1" >"$results/observations" || exit 1
    write_junit
}

# close_bundle HOW: `complete`, or `stopped` with work left.
close_bundle() {
    note end "$1"
    remove_leftovers
    exit 0
}

open_task() {
    printf '%s' "${heartbeat:+$heartbeat$NL}" >"$own/heartbeat"
    read_clock
    jump=next fault='' chosen='' spent=0 task_began=$now
}

close_task() {
    note finished
    case_count=$((case_count + 1))
    [ -z "$fault" ] || failures=$((failures + 1))
    cases="$cases<testcase classname=\"$suite\" name=\"$title\" time=\"$(((now - task_began) / 100))\">"
    cases="$cases${fault:+<failure message=\"$fault\"/>}</testcase>$NL"
    write_junit
    printf '%s\n' "$suite: $title${fault:+: $fault}"
}

write_junit() {
    printf '%s\n' '<?xml version="1.0" encoding="UTF-8"?>' '<testsuites>' \
        "<testsuite name=\"unskip $target\" tests=\"$case_count\" failures=\"$failures\">" \
        "$cases</testsuite>" '</testsuites>' >"$results/junit.xml"
}

# The actions of steps. steps.h describes them.

executable() { [ ! -f "$root/$1" ] || [ -x "$root/$1" ] || chmod +x "$root/$1"; }
blame() { [ "$hung" = 0 ] && fault="exit status $status" || fault=hung; }
has_hung() { [ "$hung" = 1 ]; }
again() { attempt "$last_step" "$last_item" "$value"; }
keep_hits() { cat "$own/hits" >>"$own/$suite.hits"; }
keep_listing() { cp "$own/output" "$own/$suite.listing" 2>/dev/null; }
hear() { printf '%s\n' "$1" >>"$own/$suite.hits"; }
was_heard() { lines_with "$1" "$own/$suite.hits" >/dev/null; }
has_tests() { [ -n "$items" ]; }
take_if_hit() { ! lines_with "$1" "$own/hits" >/dev/null || items=${items:+$items$NL}$2; }
choose() { chosen=$1; }

built() {
    forget_run
    status=missing
    [ ! -f "$root/build.status" ] || IFS=" $NL" read -r status _ <"$root/build.status"
    cp "$root/build.log" "$own/output" 2>/dev/null
    record build
    [ "$status" = 0 ]
}

without_deaths() {
    left_out='' left=$2
    while [ $((left -= 1)) -ge 0 ] && [ ! -s "$own/report" ]; do
        last=$(lines_with "$marks" "$own/output" | tail -n 1)
        case $last in *"$heartbeat"*) ;; *) break ;; esac
        left_out=${left_out:+$left_out$1}${last##*"$heartbeat"}
        ! attempt whole "t=$left_out" || return 0
    done
    return 1
}

take_hitters() {
    items=$(lines_with "$1" "$own/$suite.hits" | while IFS=$TAB read -r _ name; do
        for form in $3; do
            # shellcheck disable=SC2086,SC2254
            case $name in
            ${form% *}) name=$(IFS=$2 && set -- $name && eval "printf %s \"${form#* }\"") && break ;;
            esac
        done
        [ -z "$name" ] || printf '=%s\n' "$name"
    done | sort -u)
}

take_listed() {
    [ -f "$own/$suite.instances" ] || while IFS= read -r line; do
        line=${line%%"$4"*}
        case $line in "$3"*) printf '%s\n' "$group${line#"$3"}" ;; *) group=$line ;; esac
    done <"$own/$suite.listing" >"$own/$suite.instances"
    printf '%s\n' "$2" >"$own/masks"
    items=$(grep -E -e "$1" "$own/$suite.instances" 2>/dev/null | grep -E -v -f "$own/masks" 2>/dev/null |
        while IFS= read -r name; do printf '=%s\n' "$name"; done)
}

each() { for item in $items; do attempt "$1" "$2$item" "$3"; done; }

rounds() {
    passes=0 spent=0
    while [ "$passes" -lt "$4" ] || { [ "$passes" -lt "${5:-0}" ] && [ "$spent" -le "$6" ]; }; do
        for item in $items; do attempt "$1" "$2$item" "${3:-$chosen}" || return; done
        passes=$((passes + 1))
    done
}

choose_reported() {
    bits=$(lines_with "$1" "$own/$suite.hits" | tail -n 1)
    bits=${bits#"$1"}
    bits=${bits%%"$TAB"*}
    chosen=$3$bits
    [ -n "$bits" ] && [ "$(printf '%s\n' "$bits" "$2" | LC_ALL=C sort | head -n 1)" = "$bits" ]
}

# read_rung LADDER RUNG: sets `tried` and `written`.
read_rung() {
    row=$(grep -e "^$1 $2 " "$root/ladders")
    row=${row#"$1 $2 "}
    tried=${row% *} written=${row#* }
}

search() {
    fails=$3 need='' unit=${5:+$chosen}
    for item in $items; do
        if [ -n "$need" ]; then
            [ "$need" != "$4" ] || return 0
            ! attempt trial "$1$item" "$tried$unit" || continue
            fails=$need
        fi
        need=$4
        while middle=$((fails + (need - fails) / 2)) && [ "$middle" != "$fails" ]; do
            read_rung "$2" "$middle"
            if attempt trial "$1$item" "$tried$unit"; then need=$middle; else fails=$middle; fi
        done
        read_rung "$2" "$need"
    done
    case $items in *"$NL"*) [ "$need" = "$4" ] || rounds trial "$1" "$tried$unit" 1 ;; esac
}

choose_up_to() { [ "$need" -le "$1" ] && chosen=${2:-$written}; }

[ "${1:-}" != --watch ] || watch "$2"
if [ $# != 1 ]; then
    echo "usage: run.sh RESULTS_DIR" >&2
    exit 2
fi
mkdir -p -- "$1" && results=$(cd -- "$1" && pwd) || exit 2
rm -rf "$own"
mkdir -p "$own" "$root/build" "$root/source" || exit 2
for digest in sha1sum sha256sum md5sum shasum ''; do
    ! command -v "$digest" >/dev/null 2>&1 || break
done
if [ -z "$digest" ]; then
    echo "run.sh: none of sha1sum, sha256sum, md5sum and shasum is on the PATH" >&2
    exit 2
fi
if [ -f "$root/files" ]; then remove_leftovers; else (cd "$root" && find build source) >"$root/files"; fi

session=$(command -v setsid)
: >"$own/running.$$"
$session sh "$root/run.sh" --watch $$ </dev/null >/dev/null 2>&1 &

# shellcheck source=/dev/null
. "$root/plan.sh"
