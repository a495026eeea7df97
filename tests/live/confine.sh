#!/bin/sh
# Runs a command in a network of its own, which has loopback and nothing else. It takes root.
set -eu
exec unshare --net --uts sh -ec '
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    exec "$@"' sh "$@"
