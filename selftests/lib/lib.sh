# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What every test sources first. A test looks like this:
#
#	source "${0%/*}/lib/lib.sh"
#
#	case_closed_port() {
#		ns_add a b
#		wire a b 1
#		mark
#		traffic udp 10.0.1.2 9 ns=a count=100
#		want "drops" "$(sum drops COUNT "$(in_ns b)")" 100
#	}
#
#	use_module
#	run_cases
#
# "./test.sh closed_port" runs only that case.

SELFTESTS=${BASH_SOURCE[0]%/lib/lib.sh}
[[ $SELFTESTS == /* ]] || SELFTESTS=$PWD/$SELFTESTS
CHOSEN_CASES=("$@")
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin
set -u

# shellcheck source=selftests/lib/ktap.sh
source "$SELFTESTS/lib/ktap.sh"
# shellcheck source=selftests/lib/cases.sh
source "$SELFTESTS/lib/cases.sh"
# shellcheck source=selftests/lib/tables.sh
source "$SELFTESTS/lib/tables.sh"
# shellcheck source=selftests/lib/module.sh
source "$SELFTESTS/lib/module.sh"
# shellcheck source=selftests/lib/net.sh
source "$SELFTESTS/lib/net.sh"
# shellcheck source=selftests/lib/cgroups.sh
source "$SELFTESTS/lib/cgroups.sh"
# shellcheck source=selftests/lib/testnic.sh
source "$SELFTESTS/lib/testnic.sh"

# In a mount namespace of its own, a test's network namespaces cannot clash
# with the host's, and vanish with it however it ends.
if ((EUID == 0)) && [[ ${NETDROPMON_ISOLATED-} != "$$" ]]; then
	NETDROPMON_ISOLATED=$$ exec unshare --mount "$BASH" "$0" "$@"
fi

ktap_begin
((EUID == 0)) || skip_all "needs root"
[[ -x $TRAFFIC ]] || skip_all "$TRAFFIC is not built: run make"

TMP=$(mktemp -d) || exit
trap on_exit EXIT
trap 'exit 1' INT TERM HUP
defer rm -rf "$TMP"
mount -o X-mount.mkdir -t tmpfs netns /run/netns || exit
