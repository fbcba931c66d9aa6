#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The build refuses bad knowledge, and says where it is. Good knowledge means
# what Documentation/causes.rst says.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

REPORTER=$TESTS/..
CHECKER=$REPORTER/build/host/check-knowledge
printf 'cause rest\nwhen\ntitle the rest\n' >rest.txt

# refused LINE MESSAGE TEXT...: the checker's verdict on those lines.
refused() {
	local said

	printf '%s\n' "${@:3}" >bad.txt
	said=$("$CHECKER" bad.txt rest.txt 2>&1)
	says "refuses ${*: -1}" "$? $said" "^1 bad.txt:$1: .*$2"
}

# bad_line MESSAGE TEXT...: the last of them is at fault, in a good cause.
bad_line() { refused $(($# + 2)) "$1" 'cause a' 'when reason=X' 'title a' "${@:2}"; }

bad_line 'unknown keyword "evidenec"' 'evidenec Text.'
bad_line 'unknown fact "raeson"' 'shown raeson=X'
bad_line 'unknown fact "sise"' 'evidence {sise} bytes.'
bad_line 'unknown fact "cuont"' 'evidence Text,' $'\tand {cuont} more.'
bad_line 'unknown related row "device"' 'shown count>device.MTU/2'
bad_line 'unknown related row "readers"' 'evidence for readers: Text.'
bad_line 'unknown related row "pear"' 'try Text.' 'in pear ip link'
bad_line '"dev" has no column "MUT"' 'evidence if dev.MUT: Text.'
bad_line '"detail" has no column "MRAK"' 'shown detail.MRAK'
bad_line '"reader" has no column "COMM"' 'evidence {reader.COMM}'
bad_line '"row" has no column "P50_NS"' 'evidence {row.P50_NS}'
bad_line 'TcpExtListenDropz" is never gathered' 'shown n.TcpExtListenDropz>0'
bad_line 'is never gathered' 'kernel rx_dropped' $'\trx_droped'
bad_line 'is never gathered' 'shown n.Tcp?InSegs'
bad_line 'is never gathered' 'evidence {net.core.somaxcon}'
bad_line 'is never gathered' 'evidence {now.udp_page}'
bad_line 'unknown format "byte"' 'evidence {size:byte}'
bad_line 'only for commands' 'evidence {dev.DEV:raw}'
bad_line 'not for commands' 'try Text.' 'run echo {dev.DEV:n}'
bad_line 'not closed' 'evidence {size bytes.'
bad_line 'unknown operator' 'shown count=>3'
bad_line 'above 0' 'shown count>size/0'
bad_line 'not a number' 'shown count>1e3'
bad_line 'each pattern' 'shown at=a||b'
bad_line 'end with ": "' 'evidence if size Text.'
bad_line 'a class is' 'class lost'
bad_line 'unknown cause "b"' 'follows flow rest|b'
bad_line 'is in bad.txt already' 'cause a'
bad_line 'after a "try"' 'evidence Text.' 'run ss'
bad_line 'after a line that has text' 'kernel rx_dropped' 'else Text.'
bad_line 'come before' 'when reason=Y'
bad_line 'has "each"' 'count {size}'
bad_line 'only a continuation' '  evidence Text.'
refused 2 'before any cause' '# A comment' 'title a'
refused 2 'no table' 'cause a' 'each socket'
refused 1 'no "title"' 'cause a' 'when reason=X'
refused 1 'no "count"' 'cause a' 'each sockets' 'title a'
refused 5 'taken every drop' 'cause a' 'when' 'title a' 'cause b' 'when reason=X'

# build NAME...: the reporter, with that knowledge in place of its own.
cp -a "$REPORTER/build/plain" objects
build() {
	MAKEFLAGS='' make -s -C "$REPORTER" BUILD="$TMP/objects" PROGRAM="$TMP/taught" \
		KNOWLEDGE_FILES="${*/#/$TMP/}" 2>&1
}
printf 'cause a\nwhen reason=X\ntitle {sise}\n' >bad.txt
says "make fails" "$(build bad.txt rest.txt; echo "status $?")" \
	'bad.txt:3: unknown fact "sise"' '^status 2'

sed 's/$/\r/' >good.txt <<-'END'
	# Line ends are CRLF, and neither this comment (±) nor the title is ASCII.
	cause probe
	when reason=SOCKET_RCVBUFF
	title 5 µs, "quoted" \ ??/
	evidence if detail.MARK!=7: differs
	evidence if !detail.MARK=7: not-known-equal
	evidence if detail.MARK=*: wildcard
	evidence if detail.MARK=7|-: unknown
	evidence if detail.MARK<1: zero
	evidence if flow.DPORT!=7: known-differs
	evidence {detail.MARK}
	else if flow.DPORT=7: first-else
	else second-else
	else third-else
	evidence for socket if socket.PORT==53: {socket.COMM}-{socket.PORT*3/2}
	try if flow.DPORT=7: unused
	host unused
	risk unused
	else advice
	in socket ss
	risk breaks
END
want "make takes good knowledge" "$(build good.txt rest.txt; echo "status $?")" "status 0"
probe=$(./taught why -j -i "$TESTS/format-1.txt" | jq -c '.findings[] | select(.cause == "probe")')
want "an unknown fact is no evidence" "$(jq -r '.evidence | join(" ")' <<<"$probe")" \
	'not-known-equal unknown known-differs second-else dnsd-80'
want "commands and risks go with their advice" \
	"$(jq -c '[.advice, .commands, .risks]' <<<"$probe")" \
	'[["advice"],["ip netns exec web ss"],["breaks"]]'
says "any byte comes through" "$(./taught why -i "$TESTS/format-1.txt")" \
	'5 µs, "quoted" \\ \?\?/$'

causes=$(sed -n 's/^cause //p' "$REPORTER"/why/knowledge/*.txt)
says "there are causes" "$causes" '^closed-port$'
want "every cause is in the manual" "$(for cause in $causes; do
	grep -qF "\`\`$cause\`\`" "$TOP/Documentation/troubleshooting.rst" || echo "$cause"
done)" ""

# A command that changes the host says what it can break, unless it is listed here:
# these only raise a limit, undo a side effect, or add and remove a trace.
HARMLESS='rmem_|somaxconn|_backlog=|gc_thresh3|p_mem=|frag_high_thresh|conntrack_max=|syncookies=1'
HARMLESS+='|txqueuelen|flow_limit|prlimit|snaplen|ndm_trace|accept_ra=2'
CHANGES='sysctl -w|conntrack -[DF]|echo |prlimit| (add|del|delete|set|replace|change|flush) '
unwarned=$(cat "$REPORTER"/why/knowledge/*.txt | sed -z 's/\n\t/ /g' |
	awk -v changes="$CHANGES" -v harmless="$HARMLESS" '
		/^(run|host|in) / { if ($0 ~ changes && $0 !~ harmless) held = held $0 "\n"; seen++; next }
		/^risk / { held = "" }
		{ printf "%s", held; held = "" }
		END { print held (seen ? "checked" : "no commands") }')
want "each command that can do harm has a risk" "$unwarned" checked
