// SPDX-License-Identifier: GPL-2.0
/*
 * Timing a loop, for tools/bench. After warm= rounds come count= more, at rate= a
 * second or else back to back. Then the nanoseconds for one of those are printed.
 *
 * They are the time for which this CPU ran any task, so they include what a tool
 * does between two rounds. The process must be bound to one CPU.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "marks.h"
#include "traffic.h"

/* This is the place of the CPU's running time in its line of /proc/schedstat. */
#define RUNNING_FIELD 7

static long long busy_ns(void)
{
	FILE *file = fopen("/proc/schedstat", "r");
	char line[4096], name[16], *at = line;
	long long value = 0;

	if (!file)
		err(1, "/proc/schedstat");
	/* The kernel adds a task's time when that leaves the CPU. */
	sleep_us(100);
	snprintf(name, sizeof(name), "cpu%d ", sched_getcpu());
	do {
		if (!fgets(line, sizeof(line), file))
			errx(1, "/proc/schedstat has no line for this CPU");
	} while (strncmp(line, name, strlen(name)));
	fclose(file);

	at += strlen(name);
	for (int field = 0; field < RUNNING_FIELD; field++)
		value = strtoll(at, &at, 10);
	return value;
}

/* Make up for the time that the rounds take, so that the rate is as asked. */
static void keep_rate(long rate)
{
	static long long due_ns;
	long long ns = now_ns();

	due_ns = (due_ns ?: ns) + 1000000000 / rate;
	sleep_us(due_ns > ns + 1000 ? (due_ns - ns) / 1000 : 1);
}

bool next_timed_round(void)
{
	static long done, warm, count, rate;
	static long long start_ns;

	if (!count) {
		warm = option("warm", 0);
		count = option("count", 1);
		rate = option("rate", 0);
		if (warm < 0 || count < 1 || rate < 0)
			errx(1, "warm=, count= or rate= is too low");
	}
	if (done == warm) {
		start_ns = busy_ns();
		MARK(MARK_BEGIN);
	} else if (done == warm + count) {
		MARK(MARK_END);
		printf("%.0f\n", (double)(busy_ns() - start_ns) / count);
		return false;
	}
	if (rate)
		keep_rate(rate);
	MARK(MARK_ROUND);
	done++;
	return true;
}
