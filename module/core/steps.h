/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of the history. Time is counted in ticks of ten seconds, and a step
 * is named by its first tick. Recent steps are one tick long, older ones a
 * minute, and the oldest an hour. Each starts at a multiple of its length.
 */
#ifndef NDM_STEPS_H
#define NDM_STEPS_H

#include <linux/kernel.h>
#include <linux/time64.h>

#define NDM_TICK_NS	(10ULL * NSEC_PER_SEC)
#define NDM_MINUTE	6U
#define NDM_HOUR	(60 * NDM_MINUTE)
#define NDM_DAY		(24 * NDM_HOUR)

/**
 * struct ndm_steps - the ticks at which the length of steps changes
 * @hours_from: nothing before this is kept
 * @minutes_from: from here on, steps are minutes
 * @ticks_from: from here on, they are ticks
 */
struct ndm_steps {
	u32 hours_from;
	u32 minutes_from;
	u32 ticks_from;
};

static inline u32 ndm_edge_before(u32 now, u32 age, u32 length)
{
	return now > age ? rounddown(now - age, length) : 0;
}

static inline struct ndm_steps ndm_steps_at(u32 now)
{
	return (struct ndm_steps){
		.hours_from = ndm_edge_before(now, 30 * NDM_DAY, NDM_HOUR),
		.minutes_from = ndm_edge_before(now, NDM_DAY, NDM_HOUR),
		.ticks_from = ndm_edge_before(now, NDM_HOUR, NDM_MINUTE),
	};
}

static inline u32 ndm_step_length(const struct ndm_steps *steps, u32 tick)
{
	if (tick >= steps->ticks_from)
		return 1;
	return tick >= steps->minutes_from ? NDM_MINUTE : NDM_HOUR;
}

static inline u32 ndm_step_start(const struct ndm_steps *steps, u32 tick)
{
	u32 length = ndm_step_length(steps, tick);

	return tick - tick % length;
}

static inline u32 ndm_step_end(const struct ndm_steps *steps, u32 tick)
{
	return ndm_step_start(steps, tick) + ndm_step_length(steps, tick);
}

#endif
