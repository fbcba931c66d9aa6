// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>

#include "compat/clock.c"
#include "support.h"

/* An emulator calibrates its TSC less well than hardware does. */
#define SLACK_NS 2000

static void it_agrees_with_the_kernel(struct kunit *test)
{
	u64 before_ns, ns, after_ns;
	int i;

	for (i = 0; i < 2000; i++) {
		udelay(ndm_test_below(60));
		local_irq_disable();
		before_ns = ktime_get_mono_fast_ns();
		ns = ndm_clock_ns();
		after_ns = ktime_get_mono_fast_ns();
		local_irq_enable();
		KUNIT_ASSERT_GE(test, ns + SLACK_NS, before_ns);
		KUNIT_ASSERT_LE(test, ns, after_ns + SLACK_NS);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(it_agrees_with_the_kernel),
	{}
};

NDM_SUITE(clock);
