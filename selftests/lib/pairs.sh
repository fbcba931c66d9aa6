# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Many veth pairs in the namespace a.

STRAY="020000000099 020000000001 0800"

# add_pairs FIRST LAST: what is sent on outN is dropped on inN.
add_pairs() {
	local i

	for ((i = $1; i <= $2; i++)); do
		echo "link add out$i up numtxqueues 1 numrxqueues 1 group 1" \
			"type veth peer name in$i numtxqueues 1 numrxqueues 1"
		echo "link set in$i up"
	done >"$TMP/commands"
	ip_in a <"$TMP/commands" && must traffic ready "out$2" ns=a
}

# churn PAIRS BATCH: pair N drops N frames, and is deleted with its batch. The
# allocator gives each batch the addresses of the batch before.
churn() {
	local first

	for ((first = 1; first <= $1; first += $2)); do
		add_pairs "$first" $((first + $2 - 1))
		must traffic spread out "$STRAY" ns=a first="$first" \
			last=$((first + $2 - 1))
		ip_in a <<<"link del group 1"
	done
}
