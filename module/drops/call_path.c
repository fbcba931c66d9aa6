// SPDX-License-Identifier: GPL-2.0
#include "compat/unwind.h"
#include "drops/call_path.h"

/*
 * This is the return address into the softirq loop, once the collector has
 * named it. A path ends there. Otherwise each task that a softirq interrupted
 * would make another path.
 */
static unsigned long softirq_frame;

void ndm_path_set_softirq_frame(unsigned long frame)
{
	WRITE_ONCE(softirq_frame, frame);
}

static void mark(struct ndm_path_marks *marks, const u16 *offsets, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (!offsets[i])
			return;
		marks->offsets[i] = offsets[i];
		marks->reach = max_t(u16, marks->reach, offsets[i] + sizeof(long));
	}
	marks->count = count;
}

/**
 * ndm_path_unwind() - find the call path of the drop in hand
 * @path: all zeros; gets the path
 * @marks: all zeros; gets what ndm_path_is_current() needs
 * @location: the caller of kfree_skb
 * @anchor: the anchor
 */
void ndm_path_unwind(struct ndm_call_path *path, struct ndm_path_marks *marks,
		     unsigned long location, const void *anchor)
{
	unsigned long last = READ_ONCE(softirq_frame);
	struct ndm_unwinding stack = {};
	unsigned int first = 0, count = 0;
	bool whole;

	ndm_unwind(&stack, (unsigned long)anchor, last);
	while (first < stack.depth && stack.frames[first] != location)
		first++;

	/*
	 * A deferred free names a function that is not on the stack, so it gets
	 * no more frames than that one.
	 */
	path->frames[0] = location;
	if (first == stack.depth)
		return;
	do {
		path->frames[count] = stack.frames[first + count];
		whole = path->frames[count++] != last;
	} while (whole && count < NDM_PATH_FRAMES && first + count < stack.depth);
	whole &= first + count == stack.depth && stack.depth < NDM_UNWIND_FRAMES;

	/*
	 * The outermost frame of a task is the kernel's entry code, which follows
	 * from the frame before it. A system call puts a random gap between them.
	 */
	if (object_is_on_stack(anchor)) {
		mark(marks, stack.offsets + first, count - whole);
		return;
	}
	mark(marks, stack.offsets + first, count);
	if (marks->count && stack.stack_end - stack.stack_start >= marks->reach) {
		marks->irq_stack = stack.stack_start;
		marks->irq_anchors = stack.stack_end - stack.stack_start - marks->reach + 1;
	}
}
