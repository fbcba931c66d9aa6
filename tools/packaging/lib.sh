# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the packaging scripts share. They run at the top of the tree.
set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
PATH+=:/usr/sbin:/sbin
unset MAKEFLAGS MFLAGS MAKELEVEL

version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"$/\1/p' dkms.conf)

die() { echo "netdropmon: $*" >&2; exit 1; }
