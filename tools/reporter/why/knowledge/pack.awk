# SPDX-License-Identifier: GPL-2.0
#
# Turns the knowledge into C strings: "reasons" from reasons.txt, and "causes"
# from the other files. Comments go, continued lines are joined, and each of
# the 128 words that take most room becomes one byte, 128 + its place in
# "words". That saves a tenth of the program's size.

/^#/ || !NF	{ next }
/^\t/		{ line[lines] = line[lines] " " substr($0, 2); next }
{
	line[++lines] = $0
	array[lines] = FILENAME ~ /reasons/ ? "reasons" : "causes"
}

# Splits text into token[1..n], and returns n.
function tokenize(text,	n) {
	for (n = 0; match(text, /^([A-Za-z_]+[ .=]?|.)/); ) {
		token[++n] = substr(text, 1, RLENGTH)
		text = substr(text, RLENGTH + 1)
	}
	return n
}

function choose_words(	best, i, n, word) {
	for (i = 1; i <= lines; i++)
		for (n = tokenize(line[i]); n; n--)
			if (length(token[n]) < 20)
				saving[token[n]] += length(token[n]) - 1
	print "static const char words[128][20] = {"
	for (i = 128; i < 256; i++) {
		best = ""
		for (word in saving)
			if (best == "" || saving[word] > saving[best] ||
			    saving[word] == saving[best] && word < best)
				best = word
		code[best] = sprintf("\\%o", i)
		delete saving[best]
		print "\t\"" best "\","
	}
	print "};"
}

function print_array(name,	i, j, n) {
	print "static const char " name "[] ="
	for (i = 1; i <= lines; i++) {
		if (array[i] != name)
			continue
		printf "\t\""
		n = tokenize(line[i])
		for (j = 1; j <= n; j++)
			printf "%s", token[j] in code ? code[token[j]] : \
				     token[j] ~ /["?\\]/ ? "\\" token[j] : token[j]
		print "\\n\""
	}
	print ";"
}

END {
	choose_words()
	print_array("causes")
	print_array("reasons")
}
