# SPDX-License-Identifier: GPL-2.0
# Check the layering of the files that are named on stdin, by their paths in
# the current folder. "half" names that folder in messages. "layers" has a word
# for each layer, highest first, which lists its parts with commas. A part is a
# folder with all that is below it, or a file at the top. "*/" stands for each
# folder that is not listed, and "*" for all the other files at the top.
# "order" lists folders of one layer, each of which may include the hooks.h of
# those after it.

BEGIN {
	layer_count = split(layers, words, " ")
	for (layer = 1; layer <= layer_count; layer++) {
		split(words[layer], parts, ",")
		for (i in parts)
			depth[parts[i]] = layer
	}
	for (i = split(order, words, " "); i; i--)
		position[words[i] "/"] = i
}

function part_of(path) {
	if (index(path, "/"))
		return substr(path, 1, index(path, "/"))
	return path in depth ? path : "*"
}

# 0 for a folder that is in no layer.
function depth_of(part) {
	if (part in depth)
		return depth[part]
	return "*/" in depth ? depth["*/"] : 0
}

function without_dots(path,    steps, count, kept, n, i) {
	count = split(path, steps, "/")
	for (i = 1; i <= count; i++) {
		if (steps[i] == ".." && n)
			n--
		else if (steps[i] != ".")
			kept[++n] = steps[i]
	}
	path = kept[1]
	for (i = 2; i <= n; i++)
		path = path "/" kept[i]
	return path
}

# The file that the compiler would find. It is "" for a header of the system,
# or one that the build makes.
function resolve(file, name, quoted,    beside) {
	beside = file
	sub(/[^\/]*$/, "", beside)
	beside = without_dots(beside name)
	if (quoted && beside in exists)
		return beside
	name = without_dots(name)
	return name in exists ? name : ""
}

function complain(where, message) {
	printf "%s/%s: %s\n", half, where, message
	failed = 1
}

function is_later_hook(from, to, target) {
	return target == to "hooks.h" && from in position && to in position &&
		position[from] < position[to]
}

# FILE, at that line, depends on TARGET in the way that HOW says.
function check_use(file, number, how, target,    from, to) {
	from = part_of(file)
	to = part_of(target)
	if (target == "" || from == to || !depth_of(to) || depth_of(to) > depth_of(from))
		return
	if (is_later_hook(from, to, target))
		return
	complain(file ":" number, how " " target ", which is " \
		(depth_of(to) == depth_of(from) ? "beside" : "above") " it")
}

# The function or variable, other than a static one, that a line begins to
# declare or define. In the kernel's style, only those start at the margin.
function global_name(line) {
	if (line !~ /^[a-z_]/ || line ~ /^(static|typedef) /)
		return ""
	gsub(/ __[a-z_]+/, "", line)
	if (!sub(/ *[(=;[].*/, "", line) || line ~ /^(struct|union|enum) [a-z_0-9]+( \{.*)?$/)
		return ""
	# With no type before it, the name is a macro's.
	return sub(/.*[ *]/, "", line) ? line : ""
}

function note_definitions(file,    line, name) {
	while ((getline line <file) > 0)
		if ((name = global_name(line)) != "")
			defined_in[name] = file
	close(file)
}

function check_line(file, number, line,    name) {
	if (sub(/^[ \t]*#[ \t]*include[ \t]*/, "", line)) {
		name = substr(line, 2)
		sub(/[">].*/, "", name)
		check_use(file, number, "includes", resolve(file, name, line ~ /^"/))
	} else if (file ~ /\.h$/ && (name = global_name(line)) in defined_in) {
		check_use(file, number, "declares " name " of", defined_in[name])
	}
}

function check_file(file,    line, number) {
	if (!depth_of(part_of(file))) {
		complain(file, "its folder is in no layer")
		return
	}
	while ((getline line <file) > 0)
		check_line(file, ++number, line)
	close(file)
}

{
	files[NR] = $0
	exists[$0]
}

END {
	for (i = 1; i <= NR; i++)
		if (files[i] ~ /\.c$/ && part_of(files[i]) != "tests/")
			note_definitions(files[i])
	for (i = 1; i <= NR; i++)
		check_file(files[i])
	if (!NR)
		complain("", "has no C file")
	exit failed
}
