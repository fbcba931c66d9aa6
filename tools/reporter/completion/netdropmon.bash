# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# Others choose the names of devices and namespaces, and compgen -W would
# expand them, so they are matched and quoted here.
_netdropmon_names() {
	local path word

	for path in "$1"/*; do
		[[ -e $path && ${path##*/} == "$2"* ]] || continue
		printf -v word %q "${path##*/}"
		COMPREPLY+=("$word")
	done
}

# The kubelet's folders of logs are called NAMESPACE_NAME_UID.
_netdropmon_pods() {
	local path pod

	for path in /var/log/pods/*_*_*; do
		pod=${path##*/} pod=${pod%_*} pod=${pod/_//}
		[[ $pod != "$1"* || $pod == *[!a-z0-9./-]* ]] || COMPREPLY+=("$pod")
	done
}

_netdropmon_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen -f -- "$1")
}

_netdropmon() {
	local commands="drops why history top flows tcp stacks pcap latency times mem metrics save status"
	local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
	local command='' choices='' columns="class reason netns dev" i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
			return
		fi
		[[ $command || " $commands " != *" ${COMP_WORDS[i]} "* ]] || command=${COMP_WORDS[i]}
	done

	case $prev in
	-i | --input | -o | --output | --state | -w | --write) _netdropmon_files "$cur" ;;
	--since)
		_netdropmon_files "$cur"
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "today yesterday" -- "$cur")
		;;
	--until) mapfile -t COMPREPLY < <(compgen -W "now today yesterday" -- "$cur") ;;
	--dev) _netdropmon_names /sys/class/net "$cur" ;;
	--netns)
		_netdropmon_names /run/netns "$cur"
		_netdropmon_pods "$cur"
		[[ host != "$cur"* ]] || COMPREPLY+=(host)
		;;
	--format) COMPREPLY=(perf) ;;
	-d | --interval | --addr | --port) ;;
	--by)
		if [[ $command == flows ]]; then
			columns+=" vlan l4proto icmp $(echo {,orig_,nat_}{src,sport,dst,dport})"
		elif [[ $command == tcp ]]; then
			columns="event reason netns src sport dst dport state"
		else
			columns+=" ifindex proto location module"
		fi
		mapfile -t COMPREPLY < <(compgen -P "${cur%"${cur##*,}"}" -W "$columns" -- "${cur##*,}")
		;;
	*)
		if [[ $cur == -* ]]; then
			choices="--json --input --since --dev --netns --verbose --help --version"
			[[ " drops why history top flows latency tcp " != *" ${command:-drops} "* ]] ||
				choices+=" --until"
			case ${command:-drops} in
			drops) choices+=" --all --by --format" ;;
			flows | tcp) choices+=" --all --by --addr --port" ;;
			stacks) choices+=" --all --folded" ;;
			top) choices+=" --all --interval" ;;
			pcap) choices+=" --all --write --addr --port" ;;
			why) choices+=" --all --addr --port" ;;
			latency | history) choices+=" --all" ;;
			metrics) choices+=" --output --findings --state" ;;
			save) choices+=" --payloads" ;;
			esac
		elif [[ $command == save ]]; then
			_netdropmon_files "$cur"
			return
		elif [[ $command == times ]]; then
			choices="rx tx dev= debug"
		elif [[ ! $command ]]; then
			choices=$commands
		fi
		mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
		[[ ${COMPREPLY[*]} != dev= ]] || compopt -o nospace 2>/dev/null
		;;
	esac
	return 0
}

complete -F _netdropmon netdropmon
