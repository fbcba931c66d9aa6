// SPDX-License-Identifier: GPL-2.0
/* A time in which the emulator's plugin counts what the kernel does by itself. */
#include <unistd.h>

#include "marks.h"
#include "traffic.h"

static void run_window(char **args)
{
	unsigned int seconds = number(args[0]);

	MARK(MARK_BEGIN);
	MARK(MARK_ROUND);
	sleep(seconds);
	MARK(MARK_END);
}

DEFINE_MODE(window, 1, "SECONDS\n\tSleep, as one round of a timed loop.")
