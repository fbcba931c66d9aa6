# SPDX-License-Identifier: GPL-2.0
# From the results of "measure", print the share of a CPU that each tool takes at
# each rate of drops, and draw it in the file "svg". Both axes are logarithmic. A
# flood is as fast as the CPU can go with that tool.

BEGIN {
	WIDTH = 720; HEIGHT = 400; LEFT = 70; RIGHT = 490; TOP = 40; BOTTOM = 350
	LEAST_RATE = 10; MOST_RATE = 1e6; LEAST_SHARE = 1e-4; MOST_SHARE = 10
	split("#0b6bcb #58a6ff #8a5a00 #6e7781 #b3261e", colour, " ")
}

$1 !~ /^(one_flow|new_flows)(@|$)/ { next }

$2 == "bare" { bare[$1] = $3; next }

{
	name = $2 ($1 ~ /^new_flows/ ? ", new flows" : "")
	if (!(name in points))
		names[++name_count] = name
	n = ++points[name]
	paced = split($1, parts, "@") > 1
	label[name, n] = paced ? parts[2] : "flood"
	rate[name, n] = paced ? parts[2] : 1e9 / (bare[$1] + $3)
	added[name, n] = $3
	share[name, n] = $3 * rate[name, n] / 1e7
}

function place(value, least, most, from, to) {
	value = value < least ? least : value > most ? most : value
	return from + (to - from) * log(value / least) / log(most / least)
}

function x_of(value) { return place(value, LEAST_RATE, MOST_RATE, LEFT, RIGHT) }

function y_of(value) { return place(value, LEAST_SHARE, MOST_SHARE, BOTTOM, TOP) }

function text(x, y, anchor, words) {
	printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor,
	       words >svg
}

function line(corners, stroke, width) {
	printf "<polyline points=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%d\"/>\n",
	       corners, stroke, width >svg
}

function draw_axes(   value) {
	for (value = LEAST_RATE; value <= MOST_RATE; value *= 10) {
		line(x_of(value) "," TOP " " x_of(value) "," BOTTOM, "#d8dee4", 1)
		text(x_of(value), BOTTOM + 18, "middle", sprintf("%d", value))
	}
	for (value = LEAST_SHARE; value < MOST_SHARE * 2; value *= 10) {
		line(LEFT "," y_of(value) " " RIGHT "," y_of(value), "#d8dee4", 1)
		text(LEFT - 8, y_of(value) + 4, "end", value "%")
	}
	text((LEFT + RIGHT) / 2, BOTTOM + 40, "middle", "Drops in a second")
	text(12, 22, "start", title)
}

function draw_curve(i,   name, n, corners, y) {
	name = names[i]
	for (n = 1; n <= points[name]; n++)
		corners = corners sprintf(" %.1f,%.1f", x_of(rate[name, n]), y_of(share[name, n]))
	line(substr(corners, 2), colour[i], 2)
	y = TOP + 22 * i
	line(RIGHT + 8 "," y " " RIGHT + 22 "," y, colour[i], 2)
	text(RIGHT + 26, y + 4, "start", name)
}

function print_table(   i, n, name) {
	printf "%-32s %7s %8s %9s\n", "Tool", "Rate", "Added", "Of a CPU"
	for (i = 1; name = names[i]; i++)
		for (n = 1; n <= points[name]; n++)
			printf "%-32s %7s %8d %8.4f%%\n", name, label[name, n],
			       added[name, n], share[name, n]
}

END {
	if (!name_count)
		exit
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" " \
	       "font-family=\"sans-serif\" font-size=\"12\" fill=\"#1c2128\">\n" \
	       "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n", WIDTH, HEIGHT >svg
	draw_axes()
	for (i = 1; i <= name_count; i++)
		draw_curve(i)
	print "</svg>" >svg
	print_table()
}
