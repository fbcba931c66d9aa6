/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One JSON document on stdout. libsmartcols writes a single flat table, and
 * reports nest. @key is NULL inside an array.
 */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "util.h"

void json_object(const char *key);
void json_array(const char *key);
/* Closes the innermost object or array. */
void json_end(void);

/* NULL is null. Bytes that are not printable ASCII become the text \xNN. */
void json_string(const char *key, const char *text);
void json_u64(const char *key, uint64_t value);
void json_double(const char *key, double value);
void json_bool(const char *key, bool value);
/* @literal is valid JSON already. */
void json_literal(const char *key, const char *literal);
/* A cell as a string, with "-" as null. */
void json_text(const char *key, const char *cell);
/* A cell as a number, or null if it is none. */
void json_number(const char *key, const char *cell);

#endif
