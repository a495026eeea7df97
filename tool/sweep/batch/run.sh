#!/bin/sh
# Runs a bundle of unskip's on a device: run.sh RESULTS_DIR
#
# `plan.sh` beside it says what to run, by calling the functions below. This script gives no verdict. It looks at exit
# statuses only to choose the next run, and unskip reads every run's output anew. run.ps1 is its twin.
#
# It is written for dash, bash, BusyBox and Android's mksh, whose numbers have 32 bits, and uses no awk or sed.
# shellcheck disable=SC2317 # the plan calls the functions
set -f
unset CDPATH
root=$(cd "$(dirname "$0")" && pwd) || exit 2
own=$root/scratch
scratch=$own/0
NL='
'
TAB=$(printf '\t')
IFS=$NL

# Takes RUNNING NUMBER LIMIT OUTPUT NAME=VALUE... -- COMMAND..., in a session of its own. It prints its process id and the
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

# watch PID: ends a test that begins nothing new within its limit or floods the disk, and the last one if the run itself
# is killed.
watch() {
    seen='' pid=''
    while sleep 1; do
        [ ! -e "$own/running.$1" ] || IFS=' ' read -r number group pid limit <"$own/running.$1"
        if ! kill -0 "$1" || grep -q "^State:.Z" "/proc/$1/status"; then
            [ -z "$pid" ] || kill -9 "-$group" "$pid"
            break
        fi
        [ -n "$pid" ] || continue
        state="$number $([ ! -s "$own/heartbeat" ] || grep -a -c -F -f "$own/heartbeat" "$own/output")"
        [ "$state" = "$seen" ] && idle=$((idle + 1)) || idle=0
        seen=$state
        if [ "$idle" -ge "$limit" ] || [ $(($(wc -c <"$own/output"))) -gt 1000000000 ]; then
            : >"$own/hung.$number"
            kill -9 "-$group" "$pid"
        fi
    done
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

# Results

# record STEP [ITEM [VALUE]]: adds the last run to the observations, in the format of results.h.
record() {
    for part in output marks; do [ -f "$own/$part" ] || : >"$own/$part"; done
    for part in report hits; do [ -f "$scratch/$part" ] || : >"$scratch/$part"; done
    # The copies cannot grow any more, whatever the test left running.
    head -c 67108864 "$scratch/report" >"$own/report"
    head -c 67108864 "$scratch/hits" >"$own/hits"
    head -c 524289 "$own/output" >"$own/shown"
    measure
    if [ "$shown" -gt 524288 ]; then
        if [ "$1" = list ]; then
            cat "$own/output"
        else
            lines_with "runtime error: ${NL}Sanitizer: ${signs:+$NL$signs}${marks:+$NL$marks}" "$own/output"
        fi | head -c 33554432 >"$own/marks"
        { head -c 131072 "$own/output" && printf '\n[...]\n' && tail -c 131072 "$own/output"; } >"$own/shown"
        measure
    fi
    {
        printf '%s\n' "run $stamp $count $errand $1 $status $hung $took ${3:--} $sizes ${2:--}"
        cat "$own/shown" "$own/marks" "$own/report" "$own/hits"
    } >"$own/record"
    sum=$("$digest" <"$own/record")
    printf '%s\n' "${sum%% *}" >>"$own/record"
    cat "$own/record" >>"$results/observations" || exit 1
    count=$((count + 1))
    kilobytes=$((kilobytes + total / 1024 + 1))
    : >"$own/marks"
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

# A record without a run.
note() {
    forget_run
    record "$@"
}

write_junit() {
    {
        printf '%s\n' '<?xml version="1.0" encoding="UTF-8"?>' '<testsuites>' \
            "<testsuite name=\"unskip $target\" tests=\"$cases\" failures=\"$failures\">"
        cat "$own/cases"
        printf '%s\n' '</testsuite>' '</testsuites>'
    } >"$results/junit.xml"
}

# Closes an errand.
finished() {
    note finished
    cases=$((cases + 1))
    [ -z "$fault" ] || failures=$((failures + 1))
    printf '<testcase classname="%s" name="%s" time="%s">%s</testcase>\n' "$suite" "$title" \
        $(((now - errand_began) / 100)) "${fault:+<failure message=\"$fault\"/>}" >>"$own/cases"
    write_junit
    printf '%s\n' "$suite: $title${fault:+: $fault}"
}

# close_bundle HOW: `complete`, or `stopped` with work left.
close_bundle() {
    note end "$1"
    remove_leftovers
    exit 0
}

# Processes

list_files() {
    (cd "$root" && find build source)
}

remove_leftovers() {
    list_files | sort - "$root/files" "$root/files" | uniq -u | while IFS= read -r path; do
        case $path in
        */../* | */..) ;;
        build/* | source/*) rm -rf "${root:?}/$path" ;;
        esac
    done
}

# start OUTPUT DIRECTORY NAME=VALUE... -- COMMAND...
start() {
    ended=$(
        output=$1
        { [ -d "$2" ] || mkdir -p "$2"; } && cd "$2" || exit
        shift 2
        # shellcheck disable=SC2086
        [ -z "$inherited" ] || unset $inherited
        exec $session sh -c "$LAUNCHER" sh "$own/running.$$" "$count" "$limit" "$output" "$@" </dev/null 2>/dev/null
    ) 2>/dev/null
    : >"$own/running.$$"
    [ -z "$ended" ] || kill -9 "-${ended% *}" 2>/dev/null
    ended=${ended#* }
    ended=${ended:-137}
}

write_flags() {
    printf %s "$1" >"$scratch/flags"
}

# launch PROGRAM DIRECTORY NAME=VALUE... -- COMMAND...
launch() {
    if [ -n "$1" ] && [ ! -e "$1" ]; then
        status=missing
        return
    fi
    shift
    start "$own/output" "$@"
    status=$ended
    [ ! -e "$own/hung.$count" ] || [ "$status" != 137 ] || hung=1
}

# The clean-up of a fixture.
afterwards() {
    shift
    start /dev/null "$@"
}

# attempt STEP ITEM [VALUE]: makes and records one run, and tells whether it ended well. An item is the name of one of
# the plan's commands, or `=` and what the command `found` is to run.
attempt() {
    read_clock
    if [ "$worked" ] && { [ "$kilobytes" -gt 100000 ] || { [ "$budget" -gt 0 ] && [ $((now + longest)) -gt "$budget" ]; }; }; then
        close_bundle stopped
    fi
    began=$now
    forget_run
    value=${3:-} test=${2#=}
    [ "$1" = whole ] || test=${test#DISABLED_}
    case $style/$1/$2 in
    gtest/whole/=* | gtest/*/=*/*) found ;;
    gtest/*/=*)
        test="$test:$test/*:*/$test/*:${test%%.*}/*.${test#*.}:*/${test%%.*}/*.${test#*.}"
        found
        ;;
    */=*) found ;;
    *) "$2" ;;
    esac
    read_clock
    took=$((now - began))
    [ "$took" -le "$longest" ] || [ "$hung" = 1 ] || [ "$1" = whole ] || longest=$took
    case $1 in identify | list) ;; *) worked=yes ;; esac
    record "$1" "$2" "$value"
    [ "$status/$hung" = 0/0 ]
}

# Errands

# open_bundle TREE STAMP TARGET BUDGET REPEATS SUSPECT_REPEATS SUSPECT_TIME MARGIN SIGNS: times are hundredths of a
# second, and the margin is thousandths.
open_bundle() {
    stamp=$2 target=$3 budget=$4 repeats=$5 suspect_repeats=$6 suspect_time=$7 margin=$8 signs=$9
    count=0 errand=0 kilobytes=0 cases=0 failures=0 worked='' marks='' longest=0
    read_clock
    : >"$own/cases"
    write_junit
    echo "unskip-results 1 $1 $stamp" >"$results/observations" || exit 1
}

# An archive may have lost the modes.
executable() {
    [ ! -f "$root/$1" ] || [ -x "$root/$1" ] || chmod +x "$root/$1"
}

# Hands on what build.sh left. Nothing runs unless that worked.
built() {
    forget_run
    marks=error status=missing
    if [ -f "$root/build.status" ]; then
        IFS=" $NL" read -r status _ <"$root/build.status"
        cp "$root/build.log" "$own/output"
    fi
    record build
    [ "$status" = 0 ] || close_bundle complete
}

# errand NUMBER SUITE TITLE STYLE TIMEOUT HEARTBEAT MARKS VARIABLES_TO_UNSET
errand() {
    errand=$1 suite=$2 title=$3 style=$4 limit=$5 marks=$7 inherited=$8 fault='' items='' absent=''
    printf '%s' "${6:+$6$NL}" >"$own/heartbeat"
    read_clock
    errand_began=$now
}

blame_last_run() {
    [ "$hung" = 0 ] && fault="exit status $status" || fault=hung
}

identify() {
    attempt identify t0
}

# listing COMMAND
listing() {
    attempt list "$1" || blame_last_run
    cat "$own/hits" >>"$own/$suite.hits"
    cp "$own/output" "$own/$suite.listing" 2>/dev/null
}

# The program as it stands, and again without each test in which it dies.
whole() {
    left_out='' item=t0 deaths=0
    while ! attempt whole "$item" && [ "$style" = gtest ] && [ ! -s "$own/report" ] && [ "$deaths" -le 25 ]; do
        last=$(lines_with "$marks" "$own/output" | tail -n 1)
        case $last in *'[ RUN      ] '*) ;; *) break ;; esac
        left_out=${left_out:+$left_out:}${last##*'[ RUN      ] '}
        item="=$left_out" deaths=$((deaths + 1))
    done
    [ "$status" = 0 ] || blame_last_run
    cat "$own/hits" >>"$own/$suite.hits"
}

# as_asked TIMES CLEAN
as_asked() {
    [ "$2" = 0 ] || remove_leftovers
    left=$1
    while [ "$left" -gt 0 ] && attempt job t0; do left=$((left - 1)); done
    [ "$left" = 0 ] || blame_last_run
}

# Choosing a workaround's tests, into `items`

numbered() {
    index=0
    while [ "$index" -lt "$2" ]; do
        echo "$1$index"
        index=$((index + 1))
    done
}

# The errand runs nothing unless the program's table has this label.
if_compiled() {
    lines_with "$1$TAB" "$own/$suite.hits" >/dev/null || absent=yes
}

# heard LABEL TEST: a hit that an earlier bundle saw.
heard() {
    printf '%s\t%s\n' "$1" "$2" >>"$own/$suite.hits"
}

given() {
    items=$(numbered t "$1")
}

# controls COUNT: runs tests with the code as it stands.
controls() {
    [ -z "$absent" ] || return 0
    for control in $(numbered k "$1"); do
        attempt control "$control"
        cat "$own/hits" >>"$own/$suite.hits"
    done
}

# given_if_reaching COUNT LABELS: those of the given tests whose control run hits one of the labels.
given_if_reaching() {
    items=
    for index in $(numbered '' "$1"); do
        attempt control "k$index"
        cat "$own/hits" >>"$own/$suite.hits"
        ! lines_with "$2" "$own/hits" >/dev/null || items=${items:+$items$NL}t$index
    done
}

# reaching LABELS: the tests that have hit one of them.
reaching() {
    items=$(lines_with "$1" "$own/$suite.hits" | while IFS=$TAB read -r _ name; do
        if [ "$style" = gtest ] && [ -n "$name" ]; then
            owner=${name%%.*} name=${name#*.}
            case $owner.$name in */*/*.* | */*.*/*) owner=${owner#*/} ;; esac
            name=${owner%%/*}.${name%%/*}
        fi
        [ -z "$name" ] || printf '=%s\n' "$name"
    done | sort -u)
}

# matching PATTERN MASKS: the instances that GoogleTest lists, that the pattern matches and no mask does.
matching() {
    [ -f "$own/$suite.instances" ] || while IFS= read -r line; do
        line=${line%%  #*}
        case $line in
        '  '*) printf '%s\n' "$group${line#  }" ;;
        *) group=$line ;;
        esac
    done <"$own/$suite.listing" >"$own/$suite.instances"
    printf '%s\n' "$2" >"$own/masks"
    items=$(grep -E -e "$1" "$own/$suite.instances" 2>/dev/null | grep -E -v -f "$own/masks" 2>/dev/null |
        while IFS= read -r name; do printf '=%s\n' "$name"; done)
}

# Trials

# round VALUE: each test once, up to the first that fails.
round() {
    for item in $items; do
        attempt trial "$item" "$1" || return
        spent=$((spent + took))
    done
}

# repeat VALUE SUSPECT PASSES_SO_FAR
repeat() {
    passes=$3
    while [ "$passes" -lt "$repeats" ] || { [ "$2" = 1 ] && { [ "$passes" -lt "$suspect_repeats" ] ||
        { [ "$passes" -lt 3000 ] && [ "$suspect_time" -gt 0 ] && [ "$spent" -le "$suspect_time" ]; }; }; }; do
        round "$1" || {
            blame_last_run
            return 1
        }
        passes=$((passes + 1))
    done
}

# A failure counts once it has come twice. A hang is not waited for again.
twice() {
    attempt "$@" && return
    blame_last_run
    [ "$1" != alone ] || remove_leftovers
    [ "$hung" = 1 ] || attempt "$@"
    return 1
}

alone() {
    [ "$style" != single ] || return 0
    for item in $items; do
        remove_leftovers
        twice alone "$item" "$1" || break
    done
    remove_leftovers
}

# switched SUSPECT: a disabled test, a skip or a list entry.
switched() {
    [ -n "$items" ] && [ -z "$absent" ] || return 0
    spent=0
    for item in $items; do
        twice trial "$item" || return 0
        spent=$((spent + took))
    done
    repeat '' "$1" 1 && alone ''
}

# Tolerances. Their values are the rungs of a ladder: the numbers of four digits, 9000 to each power of ten, or the whole
# numbers. Under the default they are its two-hundredths.

# rung_of DIGITS EXPONENT: sets `rung`, rounding down.
rung_of() {
    digits=$1 exponent=$2
    while [ "$digits" -gt 9999 ]; do digits=$((digits / 10)) exponent=$((exponent + 1)); done
    while [ "$digits" -lt 1000 ]; do digits=$((digits * 10)) exponent=$((exponent - 1)); done
    rung=$(((exponent + 400) * 9000 + digits - 1000))
}

# These three set `text`.
on_ladder() {
    text=$(($1 % 9000 + 1000))e$(($1 / 9000 - 400))
}

under_default() {
    text=$(((lowest_rung % 9000 + 1000) * $1 * 5))e$((lowest_rung / 9000 - 403))
}

whole_number() {
    text=$1
}

# read_default LABEL TEXT RUNG: sets `text` and `rung` to what the program reports under the label, or without one to
# the given. Fails if that is unknown.
read_default() {
    text=$2 rung=$3
    [ -n "$1" ] || {
        [ -n "$text" ]
        return
    }
    bits=$(lines_with "$1=" "$own/$suite.hits" | tail -n 1)
    bits=${bits#*=} bits=${bits%%"$TAB"*}
    [ ${#bits} = 16 ] || return
    fraction=${bits#???} power=$((0x${bits%?????????????} - 1023))
    text=0x1${fraction}p$((power - 52))
    digits=$((0x1${fraction%???????})) power=$((power - 24)) exponent=0
    if [ "$scale" = whole_number ]; then
        [ "$power" -le 0 ] && [ "$power" -ge -24 ] && rung=$((digits >> -power))
        return
    fi
    while [ "$power" -lt 0 ]; do
        if [ "$digits" -lt 100000000 ]; then
            digits=$((digits * 10)) exponent=$((exponent - 1))
        else
            digits=$((digits / 2)) power=$((power + 1))
        fi
    done
    while [ "$power" -gt 0 ]; do
        if [ "$digits" -lt 100000000 ]; then
            digits=$((digits * 2)) power=$((power - 1))
        else
            digits=$((digits / 10)) exponent=$((exponent + 1))
        fi
    done
    rung_of "$digits" "$exponent"
}

# tolerance SCALE CURRENT WORTH_TIGHTENING FLOOR_TEXT FLOOR HUGE_TEXT: the numbers are rungs.
tolerance() {
    scale=$1 current=$2 worth=$3 lowest=$4 lowest_rung=$5 floor=$5 huge=$6 removable='' steps=t
}

# The steps of the search have commands of their own, in which the tests draw the same inputs each time.
fix_inputs() {
    steps=s
}

# falls_back_to LABEL TEXT RUNG [LABEL TEXT RUNG]: a way to remove it, which holds if it agrees with the second. The first that
# holds is taken.
falls_back_to() {
    [ -z "$removable" ] || return 0
    if [ $# = 6 ]; then
        read_default "$4" "$5" "$6" || return 0
        other=$rung
    fi
    read_default "$1" "$2" "$3" && [ "$rung" -le "$current" ] || return 0
    [ $# = 3 ] || { [ $((rung - other)) -le 1 ] && [ $((other - rung)) -le 1 ]; } || return 0
    lowest=$text lowest_rung=$rung removable=yes
}

# find_need SCALE FAILS HOLDS PRECISION: sets `need`. Only a test that fails at the need so far is searched.
find_need() {
    fails=$2 need='' repeated=$items
    items=$(for item in $items; do
        case $item in t*) item=$steps${item#t} ;; esac
        printf '%s\n' "$item"
    done)
    for item in $items; do
        if [ -n "$need" ]; then
            [ "$need" != "$3" ] || break
            "$1" "$need"
            ! attempt trial "$item" "$text" || continue
            fails=$need
        fi
        need=$3
        while [ $((need - fails)) -gt "$4" ]; do
            middle=$((fails + (need - fails) / 2))
            "$1" "$middle"
            if attempt trial "$item" "$text"; then need=$middle; else fails=$middle; fi
        done
    done
    "$1" "$need"
    case $items in *"$NL"*) [ "$need" = "$3" ] || round "$text" ;; esac
    items=$repeated
}

# Sets `text` and `rung` to the need with its margin, rounded up to three digits.
add_margin() {
    if [ "$scale" = whole_number ]; then
        thousands=$((need / 1000))
        rung=$((need + thousands * margin + need % 1000 * margin / 1000))
        text=$rung
        return
    fi
    digits=$(((need % 9000 + 1000) * (1000 + margin))) exponent=$((need / 9000 - 403))
    while [ "$digits" -gt 999 ]; do digits=$(((digits + 9) / 10)) exponent=$((exponent + 1)); done
    text=${digits}e$exponent
    rung_of "$digits" "$exponent"
}

# search SUSPECT
search() {
    [ -n "$items" ] && [ -z "$absent" ] || return 0
    spent=0 final=$lowest need=$lowest_rung
    if ! round "$lowest"; then
        removable=''
        [ "$lowest_rung" -ge "$floor" ] || lowest_rung=$floor
        [ "$scale" = whole_number ] && precision=1 || precision=2
        find_need "$scale" "$lowest_rung" "$current" "$precision"
    elif [ "$removable" ]; then
        repeat "$lowest" "$1" 1 || return 0
        if [ "$scale" = whole_number ]; then
            find_need whole_number -1 "$lowest_rung" 1
        elif [ "$lowest_rung" -gt 0 ]; then
            find_need under_default 0 200 1
        fi
    fi
    if [ -z "$removable" ]; then
        add_margin
        final=$text spent=0
        [ "$rung" -le "$worth" ] && repeat "$final" "$1" 0 || return 0
    fi
    round "$huge" || return 0
    for item in $items; do attempt trial "$item" -1; done
    alone "$final"
}

if [ "${1:-}" = --watch ]; then
    watch "$2"
fi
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
if [ -f "$root/files" ]; then remove_leftovers; else list_files >"$root/files"; fi

session=$(command -v setsid)
: >"$own/running.$$"
$session sh "$root/run.sh" --watch $$ </dev/null >/dev/null 2>&1 &

# shellcheck source=/dev/null
. "$root/plan.sh"
