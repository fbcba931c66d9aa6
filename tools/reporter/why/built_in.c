// SPDX-License-Identifier: GPL-2.0
#include <zlib.h>

#include "why/built_in.h"

/* The arena is the caller's to free. The files' names are scratch. */
static void knowledge_load(struct knowledge *knowledge)
{
	const struct packed_knowledge *packed = &packed_knowledge;
	struct knowledge_file *files = arena_alloc(&scratch, (packed->files + 1) * sizeof(*files));
	char *text = arena_alloc(&scratch, packed->size);
	uLongf size = packed->size;
	struct error error;

	/* The build has parsed and packed this very text, so only memory can fail. */
	if (uncompress((Bytef *)text, &size, packed->bytes, packed->len) != Z_OK)
		out_of_memory();
	for (size_t i = 0; i < packed->files; i++) {
		files[i].name = text;
		text += strlen(text) + 1;
		files[i].text = text;
		text += strlen(text) + 1;
	}
	files[packed->files] = (struct knowledge_file){};
	knowledge_parse(knowledge, files, &error);
}

void with_findings(const struct snapshot *snapshot, use_findings_fn *use, void *context)
{
	struct knowledge knowledge;
	struct findings findings;
	struct evidence evidence;

	knowledge_load(&knowledge);
	evidence_open(&evidence, snapshot, &knowledge);
	findings = diagnose(&evidence);
	rank_findings(&findings);
	use(&evidence, &findings, context);
	evidence_close(&evidence);
	arena_free(&knowledge.arena);
}
