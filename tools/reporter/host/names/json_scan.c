// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "host/names/json_scan.h"
#include "model/file.h"

#define BLANKS		" \t\r\n"
#define HEX_DIGITS	"0123456789abcdefABCDEF"

struct scanner {
	char *at;
	char path[JSON_MAX_PATH];
	void (*take)(const struct json_string *string, void *context);
	void *context;
};

/* Moves past any blanks, and then past @mark if that comes next. */
static bool skip(struct scanner *scanner, char mark)
{
	scanner->at += strspn(scanner->at, BLANKS);
	if (*scanner->at != mark)
		return false;
	scanner->at++;
	return true;
}

/* Reads what follows a backslash. Returns 0 if that is no escape. */
static char read_escape(struct scanner *scanner)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *at = scanner->at, *letter = *at ? strchr(letters, *at) : NULL;
	char digits[5] = "";
	long code;

	if (letter) {
		scanner->at++;
		return meanings[letter - letters];
	}
	if (*at != 'u' || strspn(strncpy(digits, at + 1, 4), HEX_DIGITS) < 4)
		return 0;
	scanner->at += 5;
	code = strtol(digits, NULL, 16);
	return code > 0 && code < 128 ? code : '?';
}

/* Reads what follows an opening quote, and unescapes it in place. */
static const char *read_string(struct scanner *scanner)
{
	char *start = scanner->at, *end = start;

	for (;;) {
		size_t len = strcspn(scanner->at, "\"\\");
		char mark = scanner->at[len];

		if (!mark)
			return NULL;
		memmove(end, scanner->at, len);
		end += len;
		scanner->at += len + 1;
		*end = mark == '"' ? '\0' : read_escape(scanner);
		if (!*end++)
			return mark == '"' ? start : NULL;
	}
}

/* Puts @step after the first @len bytes of the path. Returns its new length. */
static size_t extend_path(struct scanner *scanner, size_t len, const char *step)
{
	size_t added = MIN(strlen(step), sizeof(scanner->path) - 1 - len);

	memcpy(scanner->path + len, step, added);
	scanner->path[len + added] = '\0';
	return len + added;
}

static bool read_value(struct scanner *scanner, size_t path_len, size_t index, int depth);

/* Reads what follows an opening bracket or brace, up to @closer. */
static bool read_members(struct scanner *scanner, char closer, size_t path_len, int depth)
{
	const char *key = "";
	size_t index = 0;

	if (depth > JSON_MAX_DEPTH)
		return false;
	if (skip(scanner, closer))
		return true;
	path_len = extend_path(scanner, path_len, closer == ']' ? "[]" : ".");
	do {
		if (closer == '}') {
			key = skip(scanner, '"') ? read_string(scanner) : NULL;
			if (!key || !skip(scanner, ':'))
				return false;
		}
		if (!read_value(scanner, extend_path(scanner, path_len, key),
				closer == ']' ? index++ : 0, depth))
			return false;
	} while (skip(scanner, ','));
	return skip(scanner, closer);
}

static bool read_value(struct scanner *scanner, size_t path_len, size_t index, int depth)
{
	struct json_string string = { scanner->path, index };
	size_t len;

	if (skip(scanner, '{'))
		return read_members(scanner, '}', path_len, depth + 1);
	if (skip(scanner, '['))
		return read_members(scanner, ']', path_len, depth + 1);
	if (!skip(scanner, '"')) {
		len = strcspn(scanner->at, BLANKS ",:\"[]{}");
		scanner->at += len;
		return len;
	}
	string.text = read_string(scanner);
	if (string.text)
		scanner->take(&string, scanner->context);
	return string.text;
}

bool json_scan(char *text, void (*take)(const struct json_string *string, void *context),
	       void *context)
{
	struct scanner scanner = { text, "", take, context };

	return read_value(&scanner, 0, 0, 0) && skip(&scanner, '\0');
}

bool json_scan_file(const char *path,
		    void (*take)(const struct json_string *string, void *context), void *context)
{
	struct stat file;
	bool is_whole;
	size_t len;
	char *text;

	if (stat(path, &file) || !S_ISREG(file.st_mode) || file.st_size > JSON_MAX_BYTES)
		return false;
	text = file_read(path, &len);
	is_whole = text && json_scan(text, take, context);
	free(text);
	return is_whole;
}
