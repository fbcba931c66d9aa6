// SPDX-License-Identifier: GPL-2.0
/* Fixed work, whose duration shows how much the kernel did meanwhile. */
#include <stdio.h>

#include "traffic.h"

static void run_spin(char **args)
{
	long long start = now_ns();

	for (long rounds = number(args[0]); rounds > 0; rounds--)
		__asm__ volatile("");
	printf("%lld\n", now_ns() - start);
}

DEFINE_MODE(spin, 1, "ROUNDS\n\tPrint the nanoseconds that an empty loop takes.")
