#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command, flag, JSON key, cause, metric and label that was ever released
# is still offered. The module's names are held by selftests/released.sh.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

"$TESTS/offered" "$PLAIN" "$TESTS/.." >offered
for kind in accepts json cause metric series; do
	grep "^$kind " "$TESTS/released.txt" >released || echo "the list is empty" >released
	want "no $kind line is gone" "$(grep -vxFf offered released)" ""
done
