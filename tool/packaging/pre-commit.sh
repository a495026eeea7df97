#!/bin/sh
# The entry of .pre-commit-hooks.yaml: runs the installed unskip, or else builds this clone's.
set -eu
if command -v unskip >/dev/null; then
    exec unskip hook "$@"
fi
clone=$(dirname "$0")/../..
if ! log=$(make -C "$clone" 2>&1); then
    printf '%s\nunskip did not build. Install it, or run "make setup" in %s\n' "$log" "$clone" >&2
    exit 3
fi
exec "$clone/build/unskip" hook "$@"
