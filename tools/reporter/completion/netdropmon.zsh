#compdef netdropmon
# SPDX-License-Identifier: GPL-2.0

local all='(-a --all)--all[show what is hidden by default]'
local -a pods=(/var/log/pods/*_*_*(N:t))
local -a options namespaces=(host /run/netns/*(N:t) ${${pods%_*}/_//}) commands=(
	'drops:how many packets were dropped, where and why'
	'why:the causes in plain words, and what to try'
	'history:when it happened'
	'top:drop rates and latency, live'
	'flows:whose packets were dropped'
	'tcp:retransmits and resets'
	'stacks:call paths of drops'
	'pcap:the latest dropped packets'
	'latency:percentiles and histograms'
	'times:the slowest recent packets'
	'mem:physical memory and NUMA nodes of buffers'
	'metrics:Prometheus text'
	'save:everything in one file'
	'status:health and lost entries'
)
local -a traffic=('--addr[only that address, before or after NAT]:address or prefix'
	'--port[only that port, before or after NAT]:port')
local -a ends=({,orig_,nat_}{src,sport,dst,dport})
local command=drops dashes=${words[(i)--]}

if ((dashes < CURRENT)); then
	shift $dashes words
	((CURRENT -= dashes))
	_normal
	return
fi
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
	_describe command commands
	return
fi
if [[ $words[2] != -* ]]; then
	command=$words[2]
	shift words
	((CURRENT--))
fi

case $command in
drops)
	options=($all '--format[layout]:format:(perf)'
		'--by[group rows]:columns:_sequence compadd - class reason netns ifindex dev proto location module')
	;;
flows)
	options=($all $traffic
		"--by[group rows]:columns:_sequence compadd - class reason netns dev vlan l4proto icmp $ends")
	;;
tcp)
	options=($all $traffic
		'--by[group rows]:columns:_sequence compadd - event reason netns src sport dst dport state')
	;;
stacks) options=($all '--folded[for flame graphs]') ;;
top) options=($all '(-d --interval)'{-d,--interval}'[time between frames]:seconds') ;;
pcap) options=($all $traffic '(-w --write)'{-w,--write}'[the capture]:file:_files') ;;
why) options=($all $traffic) ;;
latency | history) options=($all) ;;
times) options=('*:what:(rx tx dev= debug)') ;;
metrics)
	options=('(-o --output)'{-o,--output}'[replace a file atomically]:file:_files'
		'--findings[the findings of why, by cause]'
		'--state[only those since the last run]:file:_files')
	;;
save) options=('--payloads[include captured packets]' ':file:_files') ;;
esac

local since='--since[only the change since a saved file]:file:_files'
if [[ $command == (drops|why|history|top|flows|latency|tcp) ]]; then
	since='--since[from that time, or since a saved file]:time or file:_files'
	options+=('--until[until that time]:time:(now today yesterday)')
fi

_arguments -s $options \
	'(-j --json)'{-j,--json}'[one JSON document]' \
	'(-i --input)'{-i,--input}'[read a saved file]:file:_files' \
	$since \
	'--dev[only that device]:device:_net_interfaces' \
	'--netns[only that namespace]:namespace:compadd -a namespaces' \
	'(-v --verbose)'{-v,--verbose}'[always show the lost entries]' \
	'(- *)--help[show help and examples]' \
	'(- *)--version[show the version]'
