/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call path of a drop, and a cheap way to know it again.
 *
 * Unwinding costs some thousand instructions for each frame, and most rows have
 * only one or two paths. But a return address fixes the size of its function's
 * frame, and so where the next one lies. If the stack has a path's addresses in
 * the places where an unwinding once found them, then unwinding it would give
 * that path again.
 *
 * Places count from an anchor: the address of a variable of the probe, which
 * must be the same variable each time.
 */
#ifndef NDM_DROPS_CALL_PATH_H
#define NDM_DROPS_CALL_PATH_H

#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#define NDM_PATH_FRAMES 32

/* Return addresses, from the drop's location outwards, up to the first 0. */
struct ndm_call_path {
	unsigned long frames[NDM_PATH_FRAMES];
};

/**
 * struct ndm_path_marks - where the frames of a path were found
 * @irq_stack: the start of the stack, unless that was a task's
 * @irq_anchors: an anchor in this many bytes from there has @reach above it; or 0
 * @count: the frames that decide the path, or 0 if it cannot be known again
 * @reach: the bytes from the anchor to the end of the last of them
 * @offsets: the bytes from the anchor to each of them
 */
struct ndm_path_marks {
	unsigned long irq_stack;
	u32 irq_anchors;
	u16 count;
	u16 reach;
	u16 offsets[NDM_PATH_FRAMES];
};

/* These may be called in any context but NMI. */
void ndm_path_unwind(struct ndm_call_path *path, struct ndm_path_marks *marks,
		     unsigned long location, const void *anchor);
void ndm_path_set_softirq_frame(unsigned long frame);

static __always_inline bool ndm_frame_is_at(const struct ndm_call_path *path,
					    const struct ndm_path_marks *marks,
					    const void *anchor, long frame)
{
	return *(const unsigned long *)(anchor + marks->offsets[frame]) == path->frames[frame];
}

/* No sanitizer must see these reads, as another path has other things in those places. */
static __no_sanitize_or_inline bool ndm_path_is_at(const struct ndm_call_path *path,
						   const struct ndm_path_marks *marks,
						   const void *anchor)
{
	long i;

	/* Paths differ most at their outer end. Two at a time saves a fifth. */
	for (i = marks->count - 1; i > 0; i -= 2)
		if (!ndm_frame_is_at(path, marks, anchor, i) ||
		    !ndm_frame_is_at(path, marks, anchor, i - 1))
			return false;
	return i || ndm_frame_is_at(path, marks, anchor, 0);
}

/* Return whether ndm_path_unwind() would find @path, to which @marks belong. */
static __always_inline bool ndm_path_is_current(const struct ndm_call_path *path,
						const struct ndm_path_marks *marks,
						const void *anchor)
{
	unsigned long at = (unsigned long)anchor;

	/* An interrupt stack stays where it is for as long as the kernel runs. */
	if (at - marks->irq_stack >= marks->irq_anchors &&
	    (!marks->count ||
	     at - (unsigned long)task_stack_page(current) > THREAD_SIZE - marks->reach))
		return false;
	return ndm_path_is_at(path, marks, anchor);
}

#endif
