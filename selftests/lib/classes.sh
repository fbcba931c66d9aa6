# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of classes. Each of these counts from the last "mark drops".

# want_no_loss NS...: a slow guest makes TCP resend what was not lost, and some
# kernels give such a duplicate the reason of a real loss.
want_no_loss() {
	local ns resent=0 lost

	lost=$(sum drops COUNT "$(ours "$@")" CLASS=loss)
	if [[ $lost != 0 ]]; then
		for ns; do resent=$((resent + $(mib "$ns" TcpRetransSegs))); done
	fi
	want "no loss" "$lost" 0 "$resent" || show drops CLASS=loss
}

# want_only WHAT CLASSES NS...: there were drops, and all are of those classes.
want_only() {
	local where

	where=$(ours "${@:3}")
	await reached 1 drops COUNT "$where" "CLASS=$2" || fail "$1: there is a drop" || return
	want "$1" "$(sum drops COUNT "$where" "CLASS!=$2")" 0 || show drops "CLASS!=$2"
}

# want_class WHAT NUMBER CLASS NS: just so many drops there, noise aside, and all
# of that class.
want_class() {
	want_sum "$1" "$2" drops COUNT "$(in_ns "$4")" "CLASS=$3" || return
	want "$1, and nothing else" "$(sum drops COUNT "$(in_ns "$4")" "CLASS!=$3|noise")" 0 ||
		show drops "$(in_ns "$4")"
}
