# SPDX-License-Identifier: GPL-2.0
#
# Compare the chains in two recordings of one CPU: first the output of
#
#   perf script --ns -F time,event,trace
#
# and then these columns of the timeline, without a header:
#
#   CHAIN KIND TIME_NS EVENT DEV SKB LEN WORK IRQ LOCATION
#
# A chain is reduced to its events in words, and the time of each. The nth
# chain of a kind must have the same words in both, at the same times, give or
# take SLACK_NS. Prints what differs, then how many chains of each kind agree.

function add(chain, words, time) {
	text[chain] = text[chain] words "; "
	times[chain] = times[chain] " " time
}

function field(name) {
	if (!match($0, " " name "=[^ ]*"))
		return ""
	return substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
}

function function_of(location) {
	sub(/[+].*/, "", location)
	return location
}

function perf_time(	part) {
	split($1, part, /[.:]/)
	return sprintf("%.0f", part[1] * 1e9 + part[2])
}

# A packet's fate follows its chain's own events, in the order of receipt.
function note_receipt(chain, skb) {
	receipt[skb] = chain SUBSEP (++packets[chain])
}

function note_fate(skb, words) {
	if (skb in receipt)
		fate[receipt[skb]] = words
	delete receipt[skb]
}

function perf_receive(event, time, skb,	chain) {
	chain = "perf" SUBSEP "rx" SUBSEP (count["perf", "rx"] + 1)
	if (event == "irq_handler_entry") {
		irq_time = time
		in_irq = 1
		raised = 0
	} else if (event == "softirq_raise" && /NET_RX/) {
		if (in_irq && !raised++)
			add(chain, "irq_entry", irq_time)
	} else if (event == "irq_handler_exit") {
		if (raised)
			add(chain, "irq_exit " field("irq"), time)
		in_irq = raised = 0
	} else if (event == "netif_receive_skb") {
		add(chain, event " " field("dev") " " field("len"), time)
		note_receipt(chain, skb)
	} else if (event == "napi_poll") {
		add(chain, event " " ($(NF - 4) ~ /no_device/ ? "-" : $(NF - 4)) \
		    " " $(NF - 2), time)
	} else if (event ~ /^softirq_e/ && /NET_RX/) {
		add(chain, event, time)
		count["perf", "rx"] += event == "softirq_exit"
	}
}

function perf_transmit(event, time, skb) {
	if (event == "net_dev_queue")
		sending[skb] = "perf" SUBSEP "tx" SUBSEP (++count["perf", "tx"])
	if (!(skb in sending))
		return
	# On veth the skb lives on, as a received one.
	if (event != "netif_rx")
		add(sending[skb], event, time)
	if (event !~ /^net_dev/)
		delete sending[skb]
}

NR == FNR {
	event = $2
	gsub(/^[a-z]*:|:$/, "", event)
	skb = field("skbaddr")
	perf_receive(event, perf_time(), skb)
	perf_transmit(event, perf_time(), skb)
	if (event == "kfree_skb")
		note_fate(skb, "dropped at " function_of(field("location")))
	else if (event ~ /consume_skb|skb_copy/)
		note_fate(skb, "read")
	next
}

$1 != last_chain {
	last_chain = $1
	chain = "ours" SUBSEP $2 SUBSEP (++count["ours", $2])
}

$2 == "tx"			{ add(chain, $4, $3); next }
$4 ~ /^(irq_entry|softirq_e)/	{ add(chain, $4, $3) }
$4 == "irq_exit"		{ add(chain, $4 " " $9, $3) }
$4 == "napi_poll"		{ add(chain, $4 " " $5 " " $8, $3) }
$4 == "netif_receive_skb"	{ add(chain, $4 " " $5 " " $7, $3) }
$4 == "netif_receive_skb"	{ note_receipt(chain, $6) }
$4 == "read"			{ note_fate($6, "read") }
$4 == "kfree_skb"		{ note_fate($6, "dropped at " function_of($10)) }

function describe(chain,	i, words) {
	words = text[chain]
	for (i = 1; i <= packets[chain]; i++)
		words = words fate[chain, i] "; "
	return words
}

function same_times(a, b,	i, first, second) {
	split(times[b], second, " ")
	for (i = split(times[a], first, " "); i; i--)
		if ((first[i] - second[i]) ^ 2 > SLACK_NS ^ 2)
			return 0
	return 1
}

function compare(kind,	a, agreed, b, n) {
	for (n = 1; n <= count["perf", kind] || n <= count["ours", kind]; n++) {
		a = "perf" SUBSEP kind SUBSEP n
		b = "ours" SUBSEP kind SUBSEP n
		if (describe(a) == describe(b) && same_times(a, b))
			agreed++
		else
			printf "perf: %s at%s\nours: %s at%s\n", \
			       describe(a), times[a], describe(b), times[b]
	}
	return agreed + 0
}

END {
	rx = compare("rx")
	tx = compare("tx")
	print rx " rx and " tx " tx chains agree"
}
