/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_IRQ_WORK_H
#define NDM_COMPAT_IRQ_WORK_H

#include <linux/irq_work.h>

/* On PREEMPT_RT, other irq_work waits for a thread that a flood can starve. */
static inline void ndm_init_hard_irq_work(struct irq_work *work,
					  void (*fn)(struct irq_work *work))
{
#ifdef IRQ_WORK_INIT_HARD
	*work = IRQ_WORK_INIT_HARD(fn);
#else
	init_irq_work(work, fn);
#endif
}

#endif
