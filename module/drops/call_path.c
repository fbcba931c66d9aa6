// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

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

/* Return the bytes from @at to the end of a stack, or 0 if it is not on it. */
static unsigned long room_above(unsigned long at, unsigned long stack,
				unsigned long size)
{
	return at - stack < size ? stack + size - at : 0;
}

static unsigned long room_on_task_stack(unsigned long at)
{
	return room_above(at, (unsigned long)task_stack_page(current), THREAD_SIZE);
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
	if (room_on_task_stack((unsigned long)anchor)) {
		count -= whole;
	} else {
		marks->irq_stack = stack.stack_start;
		marks->irq_stack_size = stack.stack_end - stack.stack_start;
	}
	mark(marks, stack.offsets + first, count);
}

/* Return whether ndm_path_unwind() would find @path, to which @marks belong. */
bool ndm_path_is_current(const struct ndm_call_path *path,
			 const struct ndm_path_marks *marks, const void *anchor)
{
	unsigned long at = (unsigned long)anchor, room;
	size_t left = marks->count;

	/* An interrupt stack stays where it is for as long as the kernel runs. */
	room = room_above(at, marks->irq_stack, marks->irq_stack_size) ?:
	       room_on_task_stack(at);
	if (!left || room < marks->reach)
		return false;

	/* Paths differ most at their outer end. */
	while (left--)
		if (READ_ONCE_NOCHECK(*(unsigned long *)(at + marks->offsets[left])) !=
		    path->frames[left])
			return false;
	return true;
}
