# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts in the image share.
set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C

here=$(dirname "${BASH_SOURCE[0]}")
# The node's root, where the pod has it mounted.
node=${NODE_ROOT:-/host}
# The node's folder of saved files.
saved=/var/lib/netdropmon

say() { echo "netdropmon: $*" >&2; }
die() { say "$@"; exit 1; }
