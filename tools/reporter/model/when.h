/* SPDX-License-Identifier: GPL-2.0 */
/* A time, as people type it after --since and --until. */
#ifndef MODEL_WHEN_H
#define MODEL_WHEN_H

#include "model/clock.h"

/**
 * struct when - what the text stands for
 * @wall: the time
 * @repeated: the local clock showed it twice, and this is the later one
 * @first: the earlier one, if @repeated
 */
struct when {
	int64_t wall, first;
	bool repeated;
};

#define NOT_A_TIME	-2

/*
 * Documentation/history.rst lists the forms. What the text leaves out is taken
 * from @now, a wall time, so that the result is the latest that has passed. The
 * error does not quote the text. Returns 0, NOT_A_TIME if the text has none of the
 * forms, or -1 if there was no such time.
 */
int when_parse(const char *text, int64_t now, struct when *when, struct error *error);

#endif
