/* SPDX-License-Identifier: GPL-2.0 */
/* Applying the knowledge's conditions and texts to a suspect. */
#ifndef WHY_EVALUATE_H
#define WHY_EVALUATE_H

#include "why/knowledge.h"

bool term_holds(const struct term *term, const struct suspect *suspect);
bool condition_holds(const struct term *condition,
		     const struct suspect *suspect);
/* Whether the condition of any line with that keyword holds. */
bool any_holds(const struct cause *cause, enum keyword keyword,
	       const struct suspect *suspect);

/*
 * A line's text with its {facts} filled in, and quoted if it is a command.
 * NULL if its condition fails or one of the facts is unknown.
 */
const char *line_text(const struct line *line, const struct suspect *suspect);
/* The text of the first line with that keyword that gives one, or NULL. */
const char *first_text(const struct cause *cause, enum keyword keyword,
		       const struct suspect *suspect);
/* The class that the cause gives the suspect, or else its drop row's. */
const char *class_of(const struct cause *cause, const struct suspect *suspect);

#endif
