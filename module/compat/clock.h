/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The monotonic clock, for probes that read it many times for one packet.
 *
 * On x86-64 with a stable TSC, a CPU reads the kernel's clock at most once in
 * NDM_CLOCK_SPAN_US, and adds the cycles since then. NTP changes the clock's rate
 * by 0.05% at most, so that is right to about 50 ns, and on any CPU.
 */
#ifndef NDM_COMPAT_CLOCK_H
#define NDM_COMPAT_CLOCK_H

#include <linux/ktime.h>
#include <linux/percpu.h>

#ifdef CONFIG_X86_64
#include <asm/msr.h>
#include <asm/tsc.h>

#define NDM_CLOCK_SPAN_US	100
#define NDM_CLOCK_SHIFT		24

/**
 * struct ndm_clock - one CPU's last reading of the kernel's clock
 * @ns: the reading
 * @cycles: the TSC just after it
 * @span: the cycles for which it serves, or 0
 * @scale: nanoseconds in a cycle, shifted left by NDM_CLOCK_SHIFT
 */
struct ndm_clock {
	u64 ns;
	u64 cycles;
	u64 span;
	u64 scale;
};

DECLARE_PER_CPU(struct ndm_clock, ndm_clocks);

u64 ndm_clock_renew(u64 cycles);

/* Like ktime_get_mono_fast_ns(). Interrupts must be off, and this is no NMI. */
static __always_inline u64 ndm_clock_ns(void)
{
	u64 cycles = rdtsc_ordered();
	u64 since = cycles - __this_cpu_read(ndm_clocks.cycles);

	if (unlikely(since >= __this_cpu_read(ndm_clocks.span)))
		return ndm_clock_renew(cycles);
	return __this_cpu_read(ndm_clocks.ns) +
	       (since * __this_cpu_read(ndm_clocks.scale) >> NDM_CLOCK_SHIFT);
}

#else

static __always_inline u64 ndm_clock_ns(void)
{
	return ktime_get_mono_fast_ns();
}

#endif

#endif
