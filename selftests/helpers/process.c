// SPDX-License-Identifier: GPL-2.0
/* Where and when this process runs. */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "traffic.h"

/* Nothing that a killed test left behind outlives this. */
#define LIFETIME_S 900

void enter_netns(const char *name)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/run/netns/%s", name);
	fd = open(path, O_RDONLY);
	if (fd < 0 || setns(fd, CLONE_NEWNET))
		err(1, "%s", path);
	close(fd);
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(sched_setaffinity(0, sizeof(set), &set));
}

/* The parent prints the child's id and exits. The child is named by name=. */
void become_daemon(void)
{
	pid_t child;

	if (option_text("name", NULL))
		MUST(prctl(PR_SET_NAME, option_text("name", NULL)));
	child = MUST(fork());
	if (child) {
		printf("%d\n", child);
		fflush(stdout);
		_exit(0);
	}
	MUST(dup2(MUST(open("/dev/null", O_WRONLY)), STDOUT_FILENO));
	alarm(LIFETIME_S);
}

long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void sleep_us(long us)
{
	struct timespec time = { us / 1000000, us % 1000000 * 1000 };

	if (!us)
		return;
	prctl(PR_SET_TIMERSLACK, 1);
	nanosleep(&time, NULL);
}

static bool terminated(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGTERM);
}

/* A round is never cut short, so that the number printed is exact. */
static void hold_termination(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	alarm(LIFETIME_S);
}

bool next_round(void)
{
	static long done, count, gap_us, burst;
	static bool timed;

	if (timed)
		return next_timed_round();
	if (!done) {
		timed = option_text("warm", NULL);
		if (timed)
			return next_timed_round();
		count = option("count", 1);
		gap_us = option("gap_us", 0);
		burst = option("burst", 1);
		if (!count)
			hold_termination();
	} else if (done == count) {
		return false;
	} else if (!count && terminated()) {
		printf("%ld\n", done);
		return false;
	} else if (done % burst == 0) {
		sleep_us(gap_us);
	}
	done++;
	return true;
}
