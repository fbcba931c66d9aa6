/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MATCH_H
#define MATCH_H

#include <stdbool.h>

#define PATTERN_MAX_BYTES	63

/* @patterns are split by "|", and "*" in one stands for any text. */
bool matches(const char *patterns, const char *text);

#endif
