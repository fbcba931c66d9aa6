#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top, Ctrl-C and zsh's completion, on a real terminal: tmux.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

pane() { tmux -S "$TMP/tmux" -f /dev/null "$@"; }
screen() { pane capture-pane -p | words; }
has() { screen | grep -qE -- "$1"; }
lacks() { ! has "$1"; }
# soon WHAT COMMAND...: it comes true of the screen.
soon() { want "$1" "$(eventually "${@:2}" || { echo "never: ${*:2}"; screen; })" ""; }
shows() { soon "$1" has "$2"; }
hides() { soon "$1" lacks "$2"; }
type_line() { pane send-keys -l "$1"; pane send-keys Enter; }
first_row_is() { screen | grep -A 1 '^DROPS/S' | grep -q "$1"; }

# restored WHAT: the shell has its own screen, its cursor and its modes back.
restored() {
	rm -f after
	eventually lacks '^netdropmon top - '
	type_line 'stty -g >modes; mv modes after'
	eventually test -e after
	want "$1" "$(pane display -p '#{alternate_on} #{cursor_flag}') $(<after)" "0 1 $(<before)"
}
start_top() { type_line "clear; netdropmon top $*"; eventually has '^DROPS/S'; }

fake_module
# dash, unlike bash, does not mend the terminal behind a program.
pane new-session -d -x 100 -y 30 "env PATH='$PATH' PS1='$ ' dash -i"
defer "pane kill-server"
type_line 'stty -g >before'

start_top -d 0.1
shows "totals before any new drop" '^0 500 loss SOCKET_RCVBUFF [0-9]+ eth0'
(
	for ((count = 41; ; count++)); do
		sed -i "s/^3 [0-9]* /3 $count /" module/drops
		sed -i -E "s/ 2304 [0-9]+ [0-9]+ / 2304 ${count}0 ${count}0 /" module/histograms
		sleep 0.02
	done
) &
dropper=$!
soon "the row that drops now comes first" first_row_is eth1
shows "new waits" '^[1-9][0-9.]* tx_qdisc .* eth1 2.18us'
pane send-keys s
shows "s changes the order" 'sort: total'
soon "to that of the totals" first_row_is SOCKET_RCVBUFF
kill $dropper
wait $dropper

pane send-keys / n e t f x BSpace Enter
hides "/ filters" 'SOCKET_RCVBUFF'
shows "and keeps what matches" '30 policy NETFILTER_DROP'
pane send-keys Escape
shows "Esc clears the filter" 'SOCKET_RCVBUFF'
pane send-keys a
shows "a shows noise" 'unix_release_sock'
pane send-keys p
shows "p pauses" 'paused'
pane send-keys p

pane resize-window -x 40 -y 12
shows "a small window counts what does not fit" '^\([0-9]+ more\)'
shows "and keeps the title" '^netdropmon top'
pane resize-window -x 1 -y 1
pane resize-window -x 100 -y 30
shows "a large one shows it all again" 'udp_destruct_common'

edit 's/^epoch .*/epoch 77/' 's/^1 500 500/1 900 900/' >reloaded
fake_module reloaded
shows "a reset is announced" 'reset or reloaded'
shows "and the new totals are shown" '^0 900 loss'
rm module
shows "an unload" 'Waiting for the module'
fake_module
shows "and a load" '^0 500 loss'

pane send-keys C-z
restored "Ctrl-Z restores the terminal"
type_line fg
shows "fg resumes" '^DROPS/S'
pane send-keys q
restored "q restores the terminal"
start_top
pane send-keys C-c
restored "Ctrl-C restores the terminal"

type_line "clear; netdropmon -- sh -c 'touch started; exec sleep 60'; echo status \$?"
eventually test -e started
pane send-keys C-c
shows "Ctrl-C ends a program, and the report follows" 'No drops in'

says "with no terminal, one frame" "$(netdropmon top -d 0.1)" '^Drops per second'

mkdir functions
cp "$TESTS/../completion/netdropmon.zsh" functions/_netdropmon
type_line 'clear; zsh -f'
# shellcheck disable=SC2016
type_line 'fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D; clear; touch ready'
eventually test -e ready
pane send-keys 'netdropmon fl' Tab '--b' Tab 'src,dp' Tab
shows "zsh completes" 'netdropmon flows --by src,dport'
