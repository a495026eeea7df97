#!/bin/sh
# Packs what `make install` left in BUILD/deb/root. Usage: deb.sh BUILD VERSION LIBCLANG
set -eu
build=$1 version=$2 libclang=$3
architecture=$(dpkg --print-architecture)
package=$(cd "$build" && pwd)/unskip_${version}_$architecture.deb
cd "$build/deb"

strip root/usr/bin/unskip
gzip -9n root/usr/share/man/man1/unskip.1
mkdir -p debian root/DEBIAN
touch debian/control
linked=$(dpkg-shlibdeps -O root/usr/bin/unskip | sed 's/^shlibs:Depends=//')
# libclang and libcurl are loaded on demand, so the linker's list lacks them.
loaded=$(dpkg-query -S "$libclang" "$(readlink -f "$libclang")" | cut -d: -f1 | sort -u | paste -sd,)

cat >root/DEBIAN/control <<END
Package: unskip
Version: $version
Architecture: $architecture
Maintainer: unskip maintainers <unskip@localhost>
Section: devel
Priority: optional
Depends: $linked, $loaded, libcurl4, git
Suggests: clang-format, openssh-client, adb, slurm-client
Description: remove C++ test workarounds that have outlived their cause
 Finds disabled tests, loosened tolerances, skips and lists of broken
 models, reruns them on the target hardware, and commits the cleanup.
END
dpkg-deb --root-owner-group --build root "$package"
