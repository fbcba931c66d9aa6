#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# detect.sh DETECT_C COMPILER...: print a #define for each section of DETECT_C
# that compiles against the target kernel.
set -eu

source=$1
shift

# Without this, a broken toolchain would pass for a kernel with no features.
"$@" -fsyntax-only "$source"

sed -n 's/^#ifdef TEST_//p' "$source" | while read -r name; do
	if "$@" -fsyntax-only -DTEST_"$name" \
		-Werror=incompatible-pointer-types \
		-Werror=implicit-function-declaration "$source" 2>/dev/null; then
		echo "#define NDM_HAVE_$name 1"
	fi
done
