#!/bin/sh
# Completes a bundle whose build was exported: build.sh CHECKOUT [BUILD_DIR]
#
# It applies `changes.patch` to the checkout, builds as `recipe.sh` says, copies the programs and data into the bundle,
# and takes the patch out again. A build that fails is a result, which run.sh hands on. build.ps1 is its twin.
# shellcheck disable=SC2317 # the recipe calls the functions
unset CDPATH
root=$(cd "$(dirname "$0")" && pwd) || exit 2

refuse() {
    echo "build.sh: $1" >&2
    exit 2
}

# prepare TREE BUILD
prepare() {
    [ "$(git rev-parse 'HEAD^{tree}')" = "$1" ] || refuse "$checkout is not at the commit that this bundle was made from"
    git diff --quiet HEAD || refuse "$checkout has changes of its own"
    : "${directory:=$(git rev-parse --absolute-git-dir)/unskip/exported/$2}"
    mkdir -p "$directory" || exit 2
    rm -rf "$root/build" "$root/source" "$root/files" "$root/build.status"
    [ -s "$root/changes.patch" ] || return 0
    git apply --whitespace=nowarn "$root/changes.patch" || refuse "the patch does not apply"
    trap 'git -C "$checkout" apply --whitespace=nowarn -R "$root/changes.patch"' EXIT
    trap 'exit 143' HUP INT TERM
}

# variable NAME=VALUE
variable() {
    export "${1?}"
}

build() {
    {
        UNSKIP_SOURCE_DIR=$checkout UNSKIP_BUILD_DIR=$directory UNSKIP_JOBS=${UNSKIP_JOBS:-$(getconf _NPROCESSORS_ONLN)} \
            sh -c "$1" 2>&1 </dev/null
        echo $? >"$root/build.ended"
    } | tee "$root/build.log"
    [ "$(cat "$root/build.ended")" != 0 ] || return 0
    echo "build.sh: the build failed; run.sh takes its log to unskip" >&2
    complete_bundle
    exit 0
}

# collect AREA PATTERN NEEDED: what lies under the area's directory keeps its place, and anything else goes to its top.
collect() {
    [ "$1" = build ] && from=$directory || from=$checkout
    cd "$from" || exit 2
    IFS='' any=''
    for path in $2; do
        [ -e "$path" ] || continue
        case $path in /* | ../*) to=$root/$1 ;; *) to=$root/$1/$(dirname "./$path") ;; esac
        mkdir -p "$to" && cp -RLp -- "$path" "$to/" || exit 2
        any=yes
    done
    [ "$any" ] || [ "$3" = 0 ] || refuse "nothing to deploy matches '$2'"
}

complete_bundle() {
    mv "$root/build.ended" "$root/build.status"
}

[ $# = 1 ] || [ $# = 2 ] || refuse "usage: build.sh CHECKOUT [BUILD_DIR]"
directory=
if [ $# = 2 ]; then
    mkdir -p -- "$2" && directory=$(cd -- "$2" && pwd) || exit 2
fi
cd -- "$1" || exit 2
checkout=$(pwd)
# shellcheck source=/dev/null
. "$root/recipe.sh"
