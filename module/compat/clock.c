// SPDX-License-Identifier: GPL-2.0
#include "compat/clock.h"

#ifdef CONFIG_X86_64

/* A reading that took longer than this part of a span, 200 ns, is not kept. */
#define SLOWEST_READING 512

DEFINE_PER_CPU(struct ndm_clock, ndm_clocks);

/*
 * Read the kernel's clock; the TSC was at @cycles just before. If an NMI or the
 * hypervisor stops this CPU meanwhile, the reading belongs to no known cycle.
 */
u64 ndm_clock_renew(u64 cycles)
{
	struct ndm_clock *clock = this_cpu_ptr(&ndm_clocks);
	u64 khz = READ_ONCE(tsc_khz);

	clock->ns = ktime_get_mono_fast_ns();
	clock->cycles = rdtsc_ordered();
	clock->span = khz * NDM_CLOCK_SPAN_US / USEC_PER_MSEC;
	if (clock->cycles - cycles >= clock->span / SLOWEST_READING || check_tsc_unstable())
		clock->span = 0;
	else
		clock->scale = ((u64)NSEC_PER_MSEC << NDM_CLOCK_SHIFT) / khz;
	return clock->ns;
}

#endif
