// SPDX-License-Identifier: GPL-2.0
/* Make one allocation after another fail, by /proc/self/fail-nth. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "traffic.h"

static int countdown;

static void fail_nth(long n)
{
	char text[32];
	int len = snprintf(text, sizeof(text), "%ld", n);

	if (!countdown)
		countdown = MUST(open("/proc/thread-self/fail-nth", O_RDWR));
	MUST(pwrite(countdown, text, len, 0));
}

/* Disarms, and tells whether there were enough allocations for one to fail. */
static bool fault_was_injected(void)
{
	char text[32] = "";

	MUST(pread(countdown, text, sizeof(text) - 1, 0));
	fail_nth(0);
	return !atol(text);
}

static void run_starved_load(char **args)
{
	int fd = MUST(open(args[0], O_RDONLY));
	long refused = 0;
	bool injected = true;

	for (long n = 1; injected; n += option("step", 1)) {
		bool loaded;

		fail_nth(n);
		loaded = !syscall(SYS_finit_module, fd, "", 0);
		injected = fault_was_injected();
		if (loaded)
			MUST(syscall(SYS_delete_module, args[1], 0));
		else if (injected)
			refused++;
		else
			errx(1, "it no longer loads, even with no fault");
	}
	printf("%ld\n", refused);
}

DEFINE_MODE(starved_load, 2, "FILE MODULE [step=1]\n"
	    "\tLoad with each allocation failing in turn; print how many loads failed.")

static bool read_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	ssize_t got;

	if (fd < 0)
		return false;
	do {
		got = read(fd, payload, sizeof(payload));
	} while (got > 0);
	close(fd);
	return !got;
}

static void run_starved_read(char **paths)
{
	long failed = 0;

	for (; *paths; paths++) {
		long n = 1;

		do {
			fail_nth(n += 1 + n / 16);
			failed += !read_file(*paths);
		} while (fault_was_injected());
	}
	printf("%ld\n", failed);
}

DEFINE_MODE(starved_read, 1, "FILE...\n"
	    "\tRead with allocations failing in turn; print how many reads failed.")
