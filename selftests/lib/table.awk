# SPDX-License-Identifier: GPL-2.0
#
# Query a table by column name; tables.sh is the interface. The query comes in
# the environment, where awk leaves backslashes alone:
#
#   ACTION   sum, max, count, cells or show
#   FIELDS   names, split by spaces
#   TERMS    NAME=REGEX or NAME!=REGEX, one a line; a regex matches a whole cell
#
# Given two files, sum and count give the second less the first.

function column(name) {
	if (name in at)
		return at[name]
	print "# no column " name " in " FILENAME >"/dev/stderr"
	broken = 1
	exit 1
}

function read_header(	i, term, names) {
	for (i = 1; i <= NF; i++)
		at[$i] = i
	last = NF
	nr_columns = split(ENVIRON["FIELDS"], names, " ")
	for (i = 1; i <= nr_columns; i++)
		wanted[i] = column(names[i])
	nr_terms = split(ENVIRON["TERMS"], term, "\n")
	for (i = 1; i <= nr_terms; i++) {
		match(term[i], /!?=/)
		negated[i] = RLENGTH == 2
		tested[i] = column(substr(term[i], 1, RSTART - 1))
		regex[i] = "^(" substr(term[i], RSTART + RLENGTH) ")$"
	}
}

# Only the last column may hold spaces.
function cell(i,	text) {
	text = $i
	if (i == last)
		while (++i <= NF)
			text = text " " $i
	return text
}

BEGIN {
	action = ENVIRON["ACTION"]
}

FNR == 1 {
	read_header()
	files++
	if (action == "show")
		print "# " $0
	result = -result
	next
}

{
	for (i = 1; i <= nr_terms; i++)
		if ((cell(tested[i]) ~ regex[i]) == negated[i])
			next
}

action == "sum" { result += $wanted[1] }
action == "show" && shown++ < 30 { print "# " substr($0, 1, 240) }
action == "count" { result++ }
action == "max" && $wanted[1] + 0 > result { result = $wanted[1] + 0 }

action == "cells" {
	for (i = 1; i <= nr_columns; i++)
		printf "%s%s", cell(wanted[i]), i < nr_columns ? " " : "\n"
}

END {
	if (broken || files != ARGC - 1)
		exit 1
	if (action != "cells" && action != "show")
		printf "%.0f\n", result + 0 ? result : 0
}
