// SPDX-License-Identifier: GPL-2.0
#include "model/foreign.h"

#define MAGIC(bytes)	{ bytes, sizeof(bytes) - 1 }
#define FROM_UTF16	"iconv -f UTF-16 -t UTF-8"

static const struct foreign_form forms[] = {
	{ "compressed with gzip", "gzip -dc", MAGIC("\x1f\x8b") },
	{ "compressed with compress", "gzip -dc", MAGIC("\x1f\x9d") },
	{ "compressed with bzip2", "bzip2 -dc", MAGIC("BZh") },
	{ "compressed with xz", "xz -dc", MAGIC("\xfd\x37zXZ\0") },
	{ "compressed with lzma", "xz -dc", MAGIC("\x5d\0\0") },
	{ "compressed with zstd", "zstd -dc", MAGIC("\x28\xb5\x2f\xfd") },
	/* pzstd begins with a skippable frame. */
	{ "compressed with zstd", "zstd -dc", MAGIC("\x50\x2a\x4d\x18") },
	{ "compressed with lz4", "lz4 -dc", MAGIC("\x04\x22\x4d\x18") },
	{ "compressed with lzip", "lzip -dc", MAGIC("LZIP") },
	{ "compressed with lzop", "lzop -dc", MAGIC("\x89LZO") },
	{ "a zip archive", "funzip", MAGIC("PK\x03\x04") },
	{ "a tar archive", "tar -xOf -", MAGIC("ustar"), 257 },
	{ "a 7z archive", NULL, MAGIC("7z\xbc\xaf\x27\x1c") },
	{ "a RAR archive", NULL, MAGIC("Rar!\x1a\x07") },
	{ "UTF-16", FROM_UTF16, MAGIC("\xff\xfe") },
	{ "UTF-16", FROM_UTF16, MAGIC("\xfe\xff") },
	{ "UTF-16", "iconv -f UTF-16LE -t UTF-8", MAGIC("n\0e\0t\0") },
};

const struct foreign_form *foreign_form_of(const char *text, size_t len)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		const struct foreign_form *form = &forms[i];

		/* An archive's first block has NULs, and a name in a saved file has none. */
		if (form->offset + form->magic.len <= len &&
		    !memcmp(text + form->offset, form->magic.bytes, form->magic.len) &&
		    (!form->offset || memchr(text, '\0', form->offset)))
			return form;
	}
	return NULL;
}
