# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# TAP output for the tests of the tools themselves.
count=0 failed=0

# same NAME GOT WANTED
same() {
	if [[ $2 == "$3" ]]; then
		echo "ok $((++count)) $1"
	else
		echo "not ok $((++count)) $1"
		printf '# got %q, wanted %q\n' "$2" "$3"
		failed=1
	fi
}

tap_end() {
	echo "1..$count"
	exit $failed
}

echo "TAP version 13"
