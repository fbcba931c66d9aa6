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

# When the source last changed, so that the same source gives the same bytes.
source_date() {
	echo "${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || stat -c %Y dkms.conf)}"
}

# copy_source DIR: what kbuild needs, and nothing that it has made.
copy_source() {
	mkdir -p "$1"
	find Kbuild dkms.conf module -type f \
		! -name '.*' ! -name '*.o' ! -name '*.ko' ! -name '*.mod*' \
		! -name modules.order ! -name features.h -print0 |
		xargs -0 cp --parents -t "$1"
	chmod -R u=rwX,go=rX "$1"
}

# copy_tree DIR: what git tracks, so that no stray file, such as a signing key,
# gets into a package. An unpacked release is copied whole, and cleaned.
copy_tree() {
	mkdir -p "$1"
	if [[ -e .git ]]; then
		git ls-files -z | tar -c --null -T - | tar -x -C "$1"
	else
		tar -c --exclude=./dist --exclude={'*.o','*.ko','*.mod','*.mod.c','.*.cmd',features.h} . |
			tar -x -C "$1"
		make -s -C "$1" clean KDIR=/nonexistent
	fi
}

# The project has no address or site of its own, so a package carries those that
# its builder gives. Mail to the domain "invalid" goes nowhere, by definition.
maintainer() {
	local address=${DEBEMAIL:-${EMAIL:-$(git config user.email 2>/dev/null || true)}}

	address=${address##*<}
	address=${address%>*}
	[[ ${address:=nobody@netdropmon.invalid} =~ ^[[:alnum:]._+=-]+@[[:alnum:].-]+$ ]] ||
		die "\"$address\" is no address for the packages' maintainer: set EMAIL or DEBEMAIL"
	echo "netdropmon maintainers <$address>"
}

# fill_in DATE: copy a template, without the line for HOMEPAGE unless that is set.
fill_in() {
	local who homepage=/@HOMEPAGE@/d

	who=$(maintainer)
	if [[ ${HOMEPAGE:-} ]]; then
		[[ $HOMEPAGE =~ ^https?://[[:alnum:]._~:/+=?-]+$ ]] ||
			die "HOMEPAGE is \"$HOMEPAGE\", and must be a plain http or https address"
		homepage="s|@HOMEPAGE@|$HOMEPAGE|"
	fi
	sed -e "s/@VERSION@/$version/g; s/@DATE@/$1/; s/@MAINTAINER@/$who/" -e "$homepage"
}
