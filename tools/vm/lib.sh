# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts in tools/ share: paths, the cache, and Debian's archive.
set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022

top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
vm=$top/tools/vm
cache=$(readlink -m "${NETDROPMON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/netdropmon}")
# Checkouts share the kernels, but each has its own builds and logs.
work=$cache/checkouts/${top##*/}-$(cksum <<<"$top" | cut -d' ' -f1)
work=${work// /_}
PATH+=:/usr/sbin:/sbin
# The variables of a calling make are not meant for kbuild.
unset MAKEFLAGS MFLAGS MAKELEVEL

say() { echo "== $*" >&2; }
die() { echo "${0##*/}: $*" >&2; exit 2; }

# Print the comment that opens the calling script.
usage() {
	sed -n '3,/^[^#]/s/^# \?//p' "$0" >&2
	exit 2
}

as_root() {
	if ((EUID)); then sudo "$@"; else "$@"; fi
}

# cached DIR RECIPE COMMAND...: have COMMAND fill DIR, unless it was filled
# from the same RECIPE before. The stamp is written last, so COMMAND must cope
# with what an interrupted run left. The lock makes a second caller wait.
cached() (
	local dir=$1 recipe=$2

	mkdir -p "$dir"
	exec 9>"$dir.lock"
	flock -n 9 || { say "Waiting for another run to finish $dir"; flock 9; }
	[[ -e $dir.stamp && $(<"$dir.stamp") == "$recipe" ]] && return
	rm -f "$dir.stamp"
	cd "$dir" || return
	"${@:3}" >&2
	echo "$recipe" >"$dir.stamp"
)

empty_here() { find . -mindepth 1 -delete; }

# mirror_of SUITE: where this machine's apt gets such suites from. Asking apt
# covers both of its source formats and passes over third-party archives.
mirror_of() {
	local label=Debian override=${NETDROPMON_MIRROR:-} uris

	if [[ $1 == *-security ]]; then
		label=Debian-Security override=${NETDROPMON_SECURITY_MIRROR:-}
	fi
	# shellcheck disable=SC2016
	uris=${override:-$(apt-get indextargets --format '$(REPO_URI)' "Label: $label")}
	[[ $uris ]] || die "apt knows no $label archive: run apt-get update," \
		"or set NETDROPMON_MIRROR and NETDROPMON_SECURITY_MIRROR"
	echo "${uris%%$'\n'*}"
}

# apt_options DIR SUITE...: set the array "apt" to options that make apt read
# just those suites, with its state in DIR and not in the machine's.
apt_options() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	local dir=$1 suite mirror

	mkdir -p "$dir"/{lists/partial,archives/partial,none}
	for suite in "${@:2}"; do
		mirror=$(mirror_of "$suite")
		echo "deb [signed-by=$keyring] $mirror $suite main"
	done >"$dir/sources.list"
	apt=(-qq -o Dir::Etc::SourceList="$dir/sources.list"
		-o Dir::Etc::SourceParts="$dir/none" -o Dir::Cache="$dir"
		-o Dir::State::Lists="$dir/lists" -o APT::Sandbox::User=root
		-o Acquire::Languages=none -o Acquire::Retries=3)
}

# open_archive ARCH SUITE...: make "apt" see an empty machine of that
# architecture, for downloads into ./apt. Needs no privilege.
open_archive() {
	apt_options "$PWD/apt" "${@:2}"
	: >apt/status
	apt+=(-o Dir::State::Status="$PWD/apt/status" -o Debug::NoLocking=1
		-o Dir::State::Extended_States="$PWD/apt/extended_states"
		-o Dir::Etc::PreferencesParts="$PWD/apt/none"
		-o APT::Architecture="$1" -o APT::Architectures="$1")
	apt-get "${apt[@]}" update --error-on=any
}

download() { (cd apt/archives && apt-get "${apt[@]}" download "$@"); }

# unpack_downloads DIR: extract the packages into DIR, with a merged /usr, and
# close the archive. None of their scripts is run.
unpack_downloads() {
	local name deb

	for name in bin sbin lib lib64; do
		mkdir -p "$1/usr/$name"
		ln -sfn "usr/$name" "$1/$name"
	done
	for deb in apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink --no-same-owner -C "$1"
	done
	rm -r apt
}

# in_userland ROOT COMMAND...: run COMMAND with ROOT's /usr for the machine's.
in_userland() {
	local options=(--mount)

	((EUID == 0)) || options+=(--map-root-user)
	# shellcheck disable=SC2016
	unshare "${options[@]}" sh -c \
		'mount --bind "$0/usr" /usr && PATH=/usr/bin:/usr/sbin exec "$@"' "$@"
}

# make_kernel MAKE...: build the kernel that is configured in ./build, and lay
# out its image, modules and release as "kernel" describes them.
make_kernel() {
	"$@" -j"$(nproc)"
	rm -rf root
	mkdir -p root/usr/lib
	ln -s usr/lib root/lib
	"$@" INSTALL_MOD_PATH="$PWD/root" modules_install
	"$@" kernelrelease >release
	ln -sf build/arch/x86/boot/bzImage image
}

# built_module SERIES: the folder in which "build" leaves the module.
built_module() { echo "$work/module/$1"; }

# The programs of an arm64 guest, and the libraries to link against. They are
# of this machine's release, to match the libc of its cross compiler.
arm64_userland() {
	"$vm/userland" arm64 "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
		arm64 ethtool iproute2 iputils-ping jq kmod libmnl-dev \
		libsmartcols-dev netbase nftables procps tcpdump zlib1g-dev
}

# copy_module DIR: mirror the module's source there. Only files that differ
# are touched, and kbuild's output stays, so the next build is incremental.
copy_module() {
	mkdir -p "$1"
	rsync -rc --delete --filter=". $vm/module.filter" "$top/" "$1/"
}
