#!/bin/sh
# Installs, on Debian or Ubuntu, whatever is missing to build unskip, run the demo and pass `make test`.
# With arguments, it installs those packages instead.
set -eu
# The demo runs on x86-64 and on Arm, whichever of them this machine is.
cross='g++-aarch64-linux-gnu'
[ "$(uname -m)" = x86_64 ] || cross='g++-x86-64-linux-gnu'
[ $# -gt 0 ] || set -- build-essential pkg-config git libclang-dev libglib2.0-dev libpcre2-dev libgit2-dev \
    libyaml-dev libjansson-dev libsqlite3-dev libcurl4-openssl-dev clang-format \
    "$cross" qemu-user googletest libgtest-dev libgmock-dev clang git-lfs openssh-client busybox mksh toybox \
    cmake ninja-build meson ccache catch2 doctest-dev libboost-test-dev patch \
    python3-pytest python3-pytest-xdist python3-yaml

missing=
for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
# An unrelated package source that is down should not stop the installation.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
