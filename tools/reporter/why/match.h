/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WHY_MATCH_H
#define WHY_MATCH_H

#include <stdbool.h>

/* @patterns are split by "|", and "*" in one stands for any text. */
bool matches(const char *patterns, const char *text);

#endif
