# SPDX-License-Identifier: GPL-2.0
# Judge one program's TAP or KTAP output. Takes the variables "program" (a
# name) and "status" (its exit status). Prints a line for each test: pass, fail
# or skip, a tab, the name, a tab, the reason. Whatever casts doubt on the
# output as a whole is one more failure.

function record(verdict, name, reason) {
	gsub(/\t/, " ", name)
	gsub(/\t/, " ", reason)
	printf "%s\t%s%s\t%s\n", verdict, program, name == "" ? "" : ": " name, reason
	count[verdict]++
}

function fault(reason) {
	if (!faults++)
		record("fail", "", reason)
}

# Text after "# SKIP" in line, or "" if it has no such directive.
function skip_reason(line) {
	if (!match(toupper(line), /(^|[ \t])#[ \t]*SKIP[A-Z]*:?([ \t]+|$)/))
		return ""
	line = substr(line, RSTART + RLENGTH)
	if (line == "")
		fault("a skip gives no reason")
	return line == "" ? "no reason given" : line
}

# Subtests are indented. They end at their parent's result, and need no plan:
# KUnit gives none for the cases of a parameterised test.
function close_subtests(indent,    level, ran) {
	for (level = deepest; level > indent; level--) {
		if (level in plan && plan[level] != seen[level] + 0)
			fault("planned " plan[level] " subtests, ran " seen[level] + 0)
		ran += seen[level]
		delete plan[level]
		delete seen[level]
	}
	deepest = indent
	return ran
}

function read_plan(indent, line) {
	if (indent in plan)
		fault("more than one plan")
	plan[indent] = substr(line, 4) + 0
	if (indent > deepest)
		deepest = indent
	if (!indent && !plan[0])
		skipped_all = skip_reason(line)
}

# A parent is counted only where its subtests do not account for it.
function read_result(indent, line,    ok, parent, reason) {
	ok = line ~ /^ok/
	parent = close_subtests(indent)
	sub(/^(not )?ok */, "", line)
	if (line + 0 != ++seen[indent])
		fault("result " seen[indent] " is numbered " line + 0)
	sub(/^[0-9]+ *(- )?/, "", line)
	reason = skip_reason(line)
	if (reason != "")
		line = substr(line, 1, RSTART - 1)

	if (!ok && !(parent && last_failure > last_result[indent]))
		record("fail", line, "not ok")
	else if (ok && !parent)
		record(reason == "" ? "pass" : "skip", line, reason)
	if (!ok)
		last_failure = NR
	last_result[indent] = NR
}

{
	sub(/\r$/, "")
	match($0, /^ */)
	indent = RLENGTH
	line = substr($0, indent + 1)
}
line ~ /^1\.\.[0-9]+( |$)/ { read_plan(indent, line) }
line ~ /^(not )?ok( |$)/ { read_result(indent, line) }
line ~ /^Bail out!/ { fault(line) }

END {
	if (status == 124)
		fault("timed out")
	if (close_subtests(0))
		fault("subtests have no parent")
	if (!(0 in plan))
		fault("no plan, exit status " status)
	else if (plan[0] != seen[0] + 0)
		fault("planned " plan[0] " tests, ran " seen[0] + 0)
	else if (skipped_all != "")
		record("skip", "", skipped_all)
	else if (!plan[0])
		fault("ran no test")
	if (status != 0 && !count["fail"] && !(status == 4 && count["skip"]))
		fault("exit status " status)
}
