/* SPDX-License-Identifier: GPL-2.0 */
/* Picking strings out of the JSON files that container runtimes keep. */
#ifndef HOST_NAMES_JSON_SCAN_H
#define HOST_NAMES_JSON_SCAN_H

#include "util.h"

#define JSON_MAX_BYTES	(16 << 20)
#define JSON_MAX_DEPTH	64
#define JSON_MAX_PATH	128

/**
 * struct json_string - a string that is a value
 * @path: the way to it, such as ".result.ips[].address". It is cut off after
 *	JSON_MAX_PATH - 1 bytes.
 * @index: its place in its array, or 0
 * @text: unescaped. An escape of NUL, or of anything but ASCII, becomes "?".
 */
struct json_string {
	const char *path;
	size_t index;
	const char *text;
};

/*
 * Gives @take each string of the document @text, which it overwrites. Returns
 * false if that is malformed, cut short or nested too deeply; the strings before
 * the fault have been given by then. Numbers and literals are skipped unchecked.
 */
bool json_scan(char *text, void (*take)(const struct json_string *string, void *context),
	       void *context);
/* The same for a regular file of at most JSON_MAX_BYTES. Its strings do not last. */
bool json_scan_file(const char *path,
		    void (*take)(const struct json_string *string, void *context), void *context);

#endif
