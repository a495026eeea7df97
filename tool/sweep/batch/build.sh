#!/bin/sh
# Completes a bundle whose build was exported: build.sh [CHECKOUT [BUILD_DIR]]
#
# It applies `changes.patch` to the checkout, builds as `recipe.sh` says, copies the programs and data into the bundle,
# and takes the patch out again. The other bundles of the round trip then only copy: from that build, or without a
# checkout from a complete bundle beside them. A build that fails is a result, which run.sh hands on. build.ps1 is its twin.
# shellcheck disable=SC2317 # the recipe calls the functions
unset CDPATH
root=$(cd "$(dirname "$0")" && pwd) || exit 2

NL='
'

refuse() {
    echo "build.sh: $1" >&2
    exit 2
}

needs_variable() {
    [ -z "$checkout" ] || eval "[ \"\${$1+set}\" ]" || refuse "set $1: the configuration has {env:$1}, whose value does not travel in a bundle"
}

# unfold_patch HASH: one bundle of the round trip holds the patch, in which `= FIRST COUNT` repeats earlier lines.
unfold_patch() {
    for patch in "$root/changes.patch" "$root"/../*/changes.patch; do
        [ "$(git hash-object --no-filters -- "$patch" 2>/dev/null)" = "$1" ] || continue
        LC_ALL=C awk '/^=/ { for (i = $2; i < $2 + $3; i++) print kept[i]; next } { kept[++n] = $0; print }' \
            <"$patch" >"$notes/patch" || exit 2
        return
    done
    refuse "neither this bundle nor one beside it has its changes.patch; put the round trip's bundles side by side"
}

# share ID: bundles with the same ID hold the same programs.
share() {
    id=$1
    [ -z "$checkout" ] || return 0
    for other in "$root" "$root"/../*; do
        [ "$(cat "$other/build.id" 2>/dev/null)" = "$id" ] || continue
        [ "$other" != "$root" ] || exit 0
        # `files` tells run.sh what tests have left there.
        for part in build source files build.log build.status build.id; do
            rm -rf "${root:?}/$part"
            [ ! -e "$other/$part" ] || cp -Rp "$other/$part" "$root/" || exit 2
        done
        exit 0
    done
    refuse "no bundle beside this one has been built for its target; name a checkout to build in"
}

# prepare TREE BUILD PATCH TRIP STAMP
prepare() {
    [ "$(git rev-parse 'HEAD^{tree}')" = "$1" ] || refuse "$checkout is not at the commit that this bundle was made from"
    git diff --quiet HEAD || refuse "$checkout has changes of its own"
    exported=$(git rev-parse --absolute-git-dir)/unskip/exported
    : "${directory:=$exported/$2}"
    notes=$exported/.$2 this_build="$3 $4 $directory" stamp=$5
    mkdir -p "$directory" "$notes" && touch "$notes/made" || exit 2
    rm -rf "$root/build" "$root/source" "$root/files" "$root/build.status" "$root/build.id"
    # To be run again for the bundle that made the build is to be asked for a new one.
    if [ "$(cat "$notes/last" 2>/dev/null)" != "$this_build" ] || [ "$(cat "$notes/maker")" = "$stamp" ]; then
        rm -f "$notes/last"
        unfold_patch "$3"
    fi
    [ -s "$notes/patch" ] || return 0
    git apply --whitespace=nowarn "$notes/patch" || refuse "the patch does not apply"
    trap 'git -C "$checkout" apply --whitespace=nowarn -R "$notes/patch"' EXIT
    trap 'exit 143' HUP INT TERM
}

# variable NAME=VALUE
variable() {
    export "${1?}"
}

# What git does not track in the checkout, a line for each file or whole directory.
untracked() {
    # shellcheck disable=SC2016
    {
        git ls-files -z --others --directory
        git submodule --quiet foreach --recursive \
            'git ls-files -z --others --directory | tr "\0" "\n" | while IFS= read -r name; do printf "%s\n" "$displaypath/$name"; done'
    } | tr '\0' '\n'
}

run_build() {
    untracked >"$notes/before"
    {
        UNSKIP_SOURCE_DIR=$checkout UNSKIP_BUILD_DIR=$directory UNSKIP_JOBS=${UNSKIP_JOBS:-$(getconf _NPROCESSORS_ONLN)} \
            sh -c "$1" 2>&1 </dev/null
        echo $? >"$notes/status"
    } | tee "$notes/log"
    untracked | grep -v -x -F -f "$notes/before" >>"$notes/made"
    echo "$stamp" >"$notes/maker"
    printf '%s\n' "$this_build" >"$notes/last"
}

build() {
    [ -e "$notes/last" ] || run_build "$1"
    cp "$notes/log" "$root/build.log" || exit 2
    private=$NL$(untracked | grep -v -x -F -f "$notes/made")$NL
    [ "$(cat "$notes/status")" != 0 ] || return 0
    echo "build.sh: the build failed; run.sh takes its log to unskip" >&2
    complete_bundle
    exit 0
}

# is_private PATH: whether it lies in the checkout, and neither is tracked nor comes from a build.
is_private() {
    rest=${1#"$checkout"/}
    [ "$rest" != "$1" ] || return 1
    case /$rest/ in */.git/*) return 0 ;; esac
    while :; do
        case $private in *"$NL$rest$NL"* | *"$NL$rest/$NL"*) return 0 ;; esac
        [ "${rest%/*}" != "$rest" ] || return 1
        rest=${rest%/*}
    done
}

# copy_data FROM TO [NAME]: copies that entry of a directory, or all of them, less what is private.
copy_data() (
    cd -P -- "$1" && mkdir -p "$2" || exit
    into=$2
    shift 2
    [ $# = 1 ] || set -- * .[!.]* ..?*
    for name; do
        shift
        [ -e "$name" ] || continue
        if is_private "$PWD/$name" || { [ -L "$name" ] && is_private "$(readlink -f "./$name")"; }; then
            echo "build.sh: $PWD/$name is not tracked, and stays out of the bundle" >&2
        elif [ -d "$name" ]; then
            copy_data "./$name" "$into/$name" || exit
        else
            set -- "$@" "./$name"
        fi
    done
    [ $# = 0 ] || cp -Lp "$@" "$into/"
)

# collect AREA PATTERN NEEDED: what lies under the area's directory keeps its place, and anything else goes to its top.
collect() {
    [ "$1" = build ] && from=$directory || from=$checkout
    cd "$from" || exit 2
    IFS='' any=''
    for path in $2; do
        [ -e "$path" ] || continue
        case $path in /* | ../*) to=$root/$1 ;; *) to=$root/$1/$(dirname "./$path") ;; esac
        if [ "$1 $3" = "source 1" ]; then
            copy_data "$(dirname -- "$path")" "$to" "$(basename -- "$path")" || exit 2
        else
            mkdir -p "$to" && cp -RLp -- "$path" "$to/" || exit 2
        fi
        any=yes
    done
    [ "$any" ] || [ "$3" = 0 ] || refuse "nothing to deploy matches '$2'"
}

complete_bundle() {
    cp "$notes/status" "$root/build.status" && echo "$id" >"$root/build.id"
}

[ $# -le 2 ] || refuse "usage: build.sh [CHECKOUT [BUILD_DIR]]"
directory='' checkout=''
if [ $# = 2 ]; then
    mkdir -p -- "$2" && directory=$(cd -- "$2" && pwd) || exit 2
fi
if [ $# != 0 ]; then
    cd -- "$1" && checkout=$(pwd -P) || exit 2
fi
# shellcheck source=/dev/null
. "$root/recipe.sh"
