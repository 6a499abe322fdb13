#!/usr/bin/env bash
# need.sh NAME PACKAGE: installs a Debian package, unless a command, a shared library or a file of that name is there.
set -euo pipefail
command -v "$1" >/dev/null && exit
[[ $1 = /* && -e $1 ]] && exit
/sbin/ldconfig -p | grep -F "$1 (" >/dev/null && exit
sudo=; [ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get -qq update
# No recommends: with qemu they would register handlers in the kernel.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 \
    install -y --no-install-recommends "$2" >/dev/null
