// SPDX-License-Identifier: GPL-2.0
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include "compat/unwind.h"

#if defined(CONFIG_X86) && \
	(defined(CONFIG_UNWINDER_ORC) || defined(CONFIG_UNWINDER_FRAME_POINTER))
#include <asm/unwind.h>

/* unwind_get_return_address_ptr() is not exported. */
static unsigned long *return_address_slot(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return (unsigned long *)state->sp - 1;
#else
	return state->bp + 1;
#endif
}

/* A tracer may have put an address of its own in the slot. */
static u16 offset_of_frame(struct unwind_state *state, unsigned long frame,
			   unsigned long anchor)
{
	unsigned long *slot = return_address_slot(state);
	unsigned long offset = (unsigned long)slot - anchor;

	if (state->regs || offset > U16_MAX ||
	    !on_stack(&state->stack_info, slot, sizeof(*slot)))
		return 0;
	return READ_ONCE_NOCHECK(*slot) == frame ? offset : 0;
}

/**
 * ndm_unwind() - unwind the current stack
 * @to: all zeros; gets the result
 * @anchor: the address of a variable of one of the callers
 * @last: a return address after which nothing is wanted, or 0
 *
 * What a softirq has interrupted may be left out too.
 *
 * Context: any but NMI.
 */
void ndm_unwind(struct ndm_unwinding *to, unsigned long anchor, unsigned long last)
{
	bool in_softirq = in_serving_softirq() && !hardirq_count();
	struct unwind_state state;
	unsigned long frame;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool same_stack = on_stack(&state.stack_info, (void *)anchor, 1);

		frame = unwind_get_return_address(&state);
		if (!frame || (in_softirq && !same_stack))
			break;
		if (same_stack) {
			to->offsets[to->depth] = offset_of_frame(&state, frame, anchor);
			to->stack_start = (unsigned long)state.stack_info.begin;
			to->stack_end = (unsigned long)state.stack_info.end;
		}
		to->frames[to->depth++] = frame;
		if (frame == last || to->depth == NDM_UNWIND_FRAMES)
			break;
	}
}

#else

void ndm_unwind(struct ndm_unwinding *to, unsigned long anchor, unsigned long last)
{
#ifdef CONFIG_STACKTRACE
	to->depth = stack_trace_save(to->frames, NDM_UNWIND_FRAMES, 0);
#endif
}

#endif
