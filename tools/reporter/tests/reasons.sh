#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each drop reason in the headers of the guest kernels, and of any kernel that
# is installed here, has a cause, words of its own, and advice.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

shopt -s nullglob
cache=${NETDROPMON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/netdropmon}
headers=({"$cache"/kernel/*/root,}/usr/src/{,kernels/}*/include/net/dropreason*.h)
if ((!${#headers[@]})); then
	skip "every reason is explained" "no kernel headers are at hand"
	exit
fi

# The members of the enums. What is no reason, or never a drop, is left out.
reasons=$(sed -nE 's/^\s+(SKB_DROP_REASON_([A-Z0-9_]+)|(QDISC_DROP_[A-Z0-9_]+)),$/\2\3/p' \
	"${headers[@]}" | sort -u | grep -vE '(^|_)MAX$|^SUBSYS_|^NOT_SPECIFIED$|^UNIX_')
says "the headers have reasons" "$reasons" '^NO_SOCKET$' '^TCP_CSUM$'

# Each is in a namespace of its own, at a function that no cause knows.
cat >file <<-END
	netdropmon-snapshot 1
	[host]
	KEY VALUE
	[status]
	KEY VALUE
	format 1
	[drops]
	ID COUNT CLASS REASON NETNS DEV LOCATION
	$(awk '{ print NR, 50, "loss", $1, NR, "-", "f+0x1" }' <<<"$reasons")
	[end of 3 sections]
END
found() { json "[.findings[] | .reason = .drops[0].reason] | $1" why --all -i file; }

want "each is a finding" "$(found 'map(.reason) | sort | join(" ")')" "\"${reasons//$'\n'/ }\""
want "each has a cause" "$(found 'map(select(.cause == "other").reason)')" '[]'
want "each has advice" "$(found 'map(select(.advice == []).reason)')" '[]'

# Some faults have had two names, or have one for each protocol or direction.
SYNONYMS='^(FQ_|QDISC_DROP_(GENERIC|UNSPEC)$|CAN(FD|XL)_|IP_OUTNOROUTES$)'
want "no two share their words" "$(found "map(select(.reason | test(\"$SYNONYMS\") | not)) |
	group_by([.title, .evidence]) | map(select(length > 1) | map(.reason))")" '[]'
