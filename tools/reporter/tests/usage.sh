#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line, programs after --, help, completion and installation.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

commands=$(netdropmon --help | sed -n '/^Commands/,/^$/ s/^  \([a-z]*\) .*/\1/p' | xargs)
want "the commands" "$commands" "drops why history top flows tcp stacks pcap latency times mem metrics save status"
want "--version" "$(netdropmon --version)" "netdropmon $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"

refuses "an unknown command" 1 'unknown command "dorps"' dorps
refuses "an unknown option" 1 'unknown option --colour' --colour
refuses "an unknown letter" 1 'unknown option -x' -jxv
refuses "a missing value" 1 '--dev needs a value' --dev
refuses "a value twice" 1 '--dev takes one value' --dev a --dev b
refuses "another command's option" 1 'mem does not take --folded' mem --folded
refuses "a stray word" 1 'unexpected argument "eth0"' drops eth0
refuses "a bad column" 1 'cannot group by "colour"; there are: class' --by reason,colour
refuses "a bad format" 1 'unknown format "xml"' --format xml
refuses "a bad interval" 1 'from 0.1 to 3600' top -d 0
refuses "a bad word for times" 1 'not "sideways"' times sideways
refuses "save with no file" 1 'one file name' save
refuses "pcap with no file" 1 '-w FILE' pcap
refuses "no program" 1 'needs a program' drops --
refuses "a program and a file" 1 'cannot go with -i' -i "$SAMPLE" -- true
if [[ -d /sys/module/netdropmon ]]; then
	skip "no module" "it is loaded"
else
	refuses "no module" 2 'not loaded.*modprobe'
fi

# A program that causes 13 drops, and then does as it is told.
cat >program <<'EOF'
#!/bin/bash
sed -i 's/^1 500 500/1 513 513/' "$NETDROPMON_DIR/drops"
echo chatter
eval "$1"
EOF
chmod +x program
# shellcheck disable=SC2016
for ending in 'true/0' 'exit 3/2 .*exited with 3' 'kill -9 $$/2 .*was killed' 'kill -INT $PPID; exec sleep 60/0'; do
	fake_module
	netdropmon -j -- ./program "${ending%/*}" >out 2>message
	says "the report follows: ${ending%/*}" "$? $(tail -n 1 message) $(jq -c '[.drops[].count]' out)" "^${ending#*/} \[13\]$|^${ending#*/}.* \[13\]$"
done
says "a program that does not exist" "$(netdropmon -- ./absent 2>&1; echo "status $?")" \
	'^No drops' 'cannot run ./absent' 'status 2'
# shellcheck disable=SC2016
refuses "a reset while it ran" 2 'reset or reloaded' -- sh -c 'sed -i "s/^epoch.*/epoch: 1/" $NETDROPMON_DIR/status'

awk '{ print } /^ID COUNT/ { for (i = 10; i < 5000; i++) print i, "1 1 1 1 loss R - - - - - - f+0x1 -" }' "$SAMPLE" >long
want "quiet under head" "$(env --default-signal=PIPE netdropmon -i long 2>&1 > >(head -n 1 >/dev/null))" ""

on_terminal() { env TERM=xterm "$@" script -qec "netdropmon -i '$SAMPLE'" /dev/null; }
says "colour on a terminal" "$(on_terminal NO_COLOR=)" $'\e\[31m *loss'
omits "none under NO_COLOR" "$(on_terminal NO_COLOR=1)" $'\e'
omits "none in a pipe" "$(TERM=xterm netdropmon -i "$SAMPLE")" $'\e'

# shellcheck source=../completion/netdropmon.bash
source "$TESTS/../completion/netdropmon.bash"
complete_line() {
	COMP_WORDS=(netdropmon "$@") COMP_CWORD=$#
	_netdropmon
	echo "${COMPREPLY[*]}"
}
want "bash completes commands" "$(complete_line '')" "$commands"
want "bash completes columns" "$(complete_line flows --by src,dp)" src,dport
want "bash completes devices" "$(complete_line --dev lo | grep -ow lo)" lo
manual=$(MANWIDTH=80 man --warnings -l "$TOP/Documentation/netdropmon.8" 2>warnings)
want "the man page is clean" "$(<warnings)" ""
for command in $commands; do
	help=$(netdropmon "$command" --help) missing=''
	says "$command --help has examples" "$help" '^Examples:' "^  netdropmon $command"
	offered=" $(complete_line "$command" --) "
	grep -qE "^ {7}$command\b" <<<"$manual" || missing+=" man:$command"
	while read -r option; do
		[[ $offered == *" $option "* ]] || missing+=" bash:$option"
		[[ $manual == *"$option"* ]] || missing+=" man:$option"
		grep -q -- "$option" "$TESTS/../completion/netdropmon.zsh" || missing+=" zsh:$option"
	done < <(sed -nE 's/^  (-., )?(--[a-z]+).*/\2/p' <<<"$help")
	want "$command's options are completed and in the man page" "$missing" ""
done

for part in reporter packaging/monitoring; do
	MAKEFLAGS='' make -s -C "$TOP/tools/$part" -o netdropmon install DESTDIR="$TMP/root" PREFIX=/opt
done
want "install" "$(cd root/opt && find . -type f | sort | xargs)" "./bin/netdropmon \
./lib/systemd/system/netdropmon-findings.service ./lib/systemd/system/netdropmon-findings.timer \
./lib/systemd/system/netdropmon-metrics.service ./lib/systemd/system/netdropmon-metrics.timer \
./lib/systemd/system/netdropmon-save-at-shutdown.service \
./lib/systemd/system/netdropmon-save.service ./lib/systemd/system/netdropmon-save.timer \
./share/bash-completion/completions/netdropmon ./share/man/man8/netdropmon.8 \
./share/netdropmon/alerts.yml ./share/netdropmon/dashboard.json ./share/netdropmon/save-and-prune \
./share/zsh/site-functions/_netdropmon"
says "the unit follows PREFIX" "$(cat root/opt/lib/systemd/system/*.service)" '^ExecStart=/opt/bin/netdropmon '
for part in reporter packaging/monitoring; do
	MAKEFLAGS='' make -s -C "$TOP/tools/$part" uninstall DESTDIR="$TMP/root" PREFIX=/opt
done
want "uninstall" "$(find root -type f)" ""

strip -o stripped "$PLAIN"
want "under 512 KiB" "$(($(wc -c <stripped) < 512 * 1024))" 1
want "its libraries" "$(readelf -d "$PLAIN" | grep NEEDED | grep -vE '\[(lib(c|smartcols|mnl|z)\.so|ld-)')" ""
