// SPDX-License-Identifier: GPL-2.0
/*
 * usage: check-knowledge FILE... >knowledge.c
 *
 * Part of the build, on the build machine. It parses the knowledge with the
 * reporter's own parser, topics and schemas. If all is well it prints the files
 * as C, packed as why/built_in.h describes. Otherwise it says where the fault is,
 * and fails.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "why/knowledge.h"

static const char *read_whole(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size = 0;
	ssize_t len;

	if (!file)
		die(EXIT_FAILURE, "%s: %s", path, strerror(errno));
	len = getdelim(&text, &size, '\0', file);
	if (ferror(file) || (len > 0 && !text[len - 1]))
		die(EXIT_FAILURE, "%s: cannot be read as text", path);
	fclose(file);
	return len > 0 ? text : "";
}

static void claim(struct map *names, const char *name)
{
	void **slot = map_slot(names, name);

	if (*slot)
		die(EXIT_FAILURE, "why/topics: two topics declare \"%s\"", name);
	*slot = names;
}

static void check_topic(const struct topic *topic, struct map *names)
{
	for (const struct fact *it = topic->facts; it && it->name; it++)
		claim(names, it->name);
	for (const struct fact_family *it = topic->families; it && it->prefix; it++)
		claim(names, strf("%s.", it->prefix));
	for (const struct relation *it = topic->relations; it && it->name; it++) {
		claim(names, strf("%s.", it->name));
		if (!it->find == !it->list)
			die(EXIT_FAILURE, "why/topics: \"%s\" needs one of find and list",
			    it->name);
	}
}

/* Comments are left out, but not their lines, so that the numbers stay right. */
static void pack_text(const char *text, FILE *packed)
{
	bool line_start = true, comment = false;

	for (; *text; text++) {
		comment = line_start ? *text == '#' : comment;
		line_start = *text == '\n';
		if (line_start || !comment)
			putc(*text, packed);
	}
	putc('\0', packed);
}

static char *pack(const struct knowledge_file *files, size_t *size)
{
	char *text;
	FILE *packed = open_memstream(&text, size);

	if (!packed)
		out_of_memory();
	for (; files->name; files++) {
		pack_text(files->name, packed);
		pack_text(files->text, packed);
	}
	if (fclose(packed))
		out_of_memory();
	return text;
}

static void print_packed(const struct knowledge_file *files, int count)
{
	size_t size;
	const Bytef *text = (Bytef *)pack(files, &size);
	uLongf len = compressBound(size);
	Bytef *bytes = xalloc(len, 1);

	if (compress2(bytes, &len, text, size, Z_BEST_COMPRESSION) != Z_OK)
		out_of_memory();
	puts("#include \"why/built_in.h\"\n\nstatic const unsigned char bytes[] = {");
	for (uLongf i = 0; i < len; i++)
		printf("%u,%s", bytes[i], i % 16 == 15 ? "\n" : "");
	printf("};\n\nconst struct packed_knowledge packed_knowledge = {\n"
	       "\t.bytes = bytes, .len = %lu, .size = %zu, .files = %d,\n};\n",
	       len, size, count);
}

int main(int argc, char **argv)
{
	struct knowledge_file *files = xalloc(argc, sizeof(*files));
	struct knowledge knowledge;
	struct map names = {};
	struct error error;

	for (const struct topic *const *topic = topics; *topic; topic++)
		check_topic(*topic, &names);
	for (int i = 1; i < argc; i++)
		files[i - 1] = (struct knowledge_file){ argv[i], read_whole(argv[i]) };
	if (knowledge_parse(&knowledge, files, &error)) {
		fprintf(stderr, "%s\n", error.text);
		return EXIT_FAILURE;
	}

	print_packed(files, argc - 1);
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
