# SPDX-License-Identifier: GPL-2.0
# Draw the results of "measure" as SVG: a panel of bars for each workload, each
# to its own linear scale. "unit" names what was counted.

BEGIN {
	WIDTH = 720; LEFT = 170; LONGEST = 480; ROW = 22
	title["flood"] = "a drop at a device"
	title["firewall"] = "a drop in the output hook"
	title["unrouted"] = "a drop for want of a route"
	title["socket"] = "a drop by a TCP listener"
	title["delivered"] = "a delivered packet"
}

!($1 in title) { next }

$2 == "bare" { panels[++panel_count] = $1; bare[$1] = $3; next }

{
	n = ++bars[$1]
	tool[$1, n] = $2
	added[$1, n] = $3
	if ($3 > most[$1])
		most[$1] = $3
}

function text(x, y, attributes, words) {
	body = body sprintf("<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y,
			    attributes, words)
}

function bar(name, value, scale,   length_) {
	length_ = value > 0 ? value * LONGEST / scale : 0
	text(LEFT - 8, y + 15, " text-anchor=\"end\"", name)
	body = body sprintf("<rect class=\"bar\" x=\"%d\" y=\"%d\" width=\"%.1f\" " \
			    "height=\"16\" fill=\"%s\"/>\n", LEFT, y + 3, length_,
			    name ~ /^netdropmon/ ? "#0b6bcb" : "#9aa3ad")
	text(LEFT + length_ + 6, y + 15, "", value)
	y += ROW
}

END {
	for (p = 1; p <= panel_count; p++) {
		w = panels[p]
		y += 28
		text(12, y, " font-weight=\"bold\"",
		     unit " added to " title[w] " (the bare path takes " bare[w] ")")
		y += 8
		for (i = 1; i <= bars[w]; i++)
			bar(tool[w, i], added[w, i], most[w])
	}
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" " \
	       "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\" " \
	       "fill=\"#1c2128\">\n", WIDTH, y + 14, WIDTH, y + 14
	printf "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n", body
}
