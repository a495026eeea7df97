#!/bin/sh
# Installs the real parts for `make test-live`, `make test-sanitized`, `make lint`, `make bench` and `make fuzz`.
# What Debian lacks comes from PyPI and conda-forge, into LIVE_TOOLS.
set -eu
tools=${LIVE_TOOLS:-/opt/unskip-live}

# Installing a server must not start it: the tests start their own.
if [ ! -e /usr/sbin/policy-rc.d ]; then
    trap 'rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
    chmod +x /usr/sbin/policy-rc.d
fi
sh "$(dirname "$0")/../../tool/packaging/setup.sh" openssh-server slurmctld slurmd slurm-client munge iproute2 \
    hostname valgrind adb pre-commit chromium chromium-driver python3-selenium python3-seccomp \
    gnupg man-db dpkg-dev zsh clang clang-tidy libclang-rt-dev libclang-19-dev shellcheck python3-flake8 ripgrep \
    bazel-bootstrap bazel-rules-java bazel-skylib mpich libmpich-dev wine wine64 g++-mingw-w64-x86-64-posix node-typescript
sh "$(dirname "$0")/../../fixtures/install-qnn.sh" "$tools/qnn" 2.3.0 2.4.0 2.7.0

if ! command -v micromamba >/dev/null; then
    echo 'micromamba is needed to install Gitea, PowerShell, Catch2 3, Biome, and current build systems and libraries' >&2
    exit 1
fi
environment() {
    [ ! -e "$tools/$1/.complete" ] || return 0
    prefix=${tools:?}/$1
    shift
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "$@"
    touch "$prefix/.complete"
}
mkdir -p "$tools/pkgconfig"
environment gitea gitea
environment actionlint actionlint
environment powershell powershell
environment catch2 'catch2>=3'
environment catch2-debian-13 'catch2=3.7.1' libstdcxx-ng
environment oldest-gtest 'gtest=1.8.1'
environment current 'cmake>=4' 'meson>=1.9' 'gtest>=1.17'
environment bazel-7 'bazel=7'
environment bazel-9 'bazel=9'
environment biome 'biome=2.4'
environment libgit2 'libgit2>=1.9'

# Only libgit2 is to come from that environment, with the libraries of which Debian's are missing or too old for it.
mkdir -p "$tools/libgit2-only/include" "$tools/libgit2-only/lib"
ln -sf "$tools"/libgit2/include/git2* "$tools/libgit2-only/include"
for library in git2 ssh2 iconv pcre2-8; do
    ln -sf "$tools/libgit2/lib/lib$library".so* "$tools/libgit2-only/lib"
done
cat >"$tools/pkgconfig/libgit2.pc" <<END
Name: libgit2
Description: A current libgit2
Version: 1.9
Cflags: -I$tools/libgit2-only/include
Libs: $tools/libgit2/lib/libgit2.so -Wl,-rpath,$tools/libgit2-only/lib -Wl,--allow-shlib-undefined
END
