/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The knowledge that was checked and built into this program. As plain text it
 * would be a third of the program, so it is compressed.
 */
#ifndef BUILT_IN_H
#define BUILT_IN_H

#include "why/findings.h"

/**
 * struct packed_knowledge - what why/check/ writes
 * @bytes: a zlib stream of each file's name and text, each ended by a NUL
 * @len: the length of @bytes
 * @size: their length when unpacked
 * @files: the number of files
 */
struct packed_knowledge {
	const unsigned char *bytes;
	size_t len, size, files;
};

extern const struct packed_knowledge packed_knowledge;

typedef void use_findings_fn(struct evidence *evidence, struct findings *findings,
			     void *context);

/* Diagnoses @snapshot by that knowledge. The ranked findings last until @use returns. */
void with_findings(const struct snapshot *snapshot, use_findings_fn *use, void *context);

#endif
