// SPDX-License-Identifier: GPL-2.0
#include "compat/unwind.c"
#include "drops/call_path.c"
#include "support.h"

#define LEVELS	4
#define PATHS	BIT(LEVELS)

struct visit {
	struct ndm_call_path path;
	struct ndm_path_marks marks;
	const struct visit *earlier;
	bool knew_earlier;
};

/* This stands for the probe, and its caller for the drop's location. */
static noinline void arrive(struct visit *visit)
{
	char anchor;

	if (visit->earlier)
		visit->knew_earlier = ndm_path_is_current(&visit->earlier->path,
							  &visit->earlier->marks, &anchor);
	ndm_path_unwind(&visit->path, &visit->marks, _RET_IP_, &anchor);
}

/* Each bit of @way picks one of two calls, whose frames are of the same size. */
static noinline void descend(struct visit *visit, u32 way, int level)
{
	if (!level) {
		arrive(visit);
		asm volatile("nop");
	} else if (way & 1) {
		descend(visit, way / 2, level - 1);
		asm volatile("nop; nop");
	} else {
		descend(visit, way / 2, level - 1);
		asm volatile("nop; nop; nop");
	}
}

static void a_path_is_known_just_when_unwinding_finds_it(struct kunit *test)
{
	struct visit *visits = ndm_test_alloc(test, 2 * sizeof(*visits));
	u32 ways[2], i, known = 0;

	for (i = 0; i < 2 * PATHS * PATHS; i++) {
		struct visit *visit = &visits[i % 2];

		ways[i % 2] = (i % 2 ? i / 2 : i / 2 / PATHS) % PATHS;
		*visit = (struct visit){ .earlier = i % 2 ? visits : NULL };
		descend(visit, ways[i % 2], LEVELS);
		if (!visit->earlier)
			continue;
		EXPECT_NUMBER(test, !memcmp(&visits[0].path, &visit->path, sizeof(visit->path)),
			      ways[0] == ways[1]);
		KUNIT_EXPECT_TRUE(test, !visit->knew_earlier || ways[0] == ways[1]);
		known += visit->knew_earlier;
	}
	EXPECT_NUMBER(test, known, IS_ENABLED(CONFIG_X86) ? PATHS : 0);
}

static void nothing_is_read_beyond_the_stack(struct kunit *test)
{
	struct ndm_path_marks marks = { .count = 1, .reach = 2 * sizeof(long) };
	unsigned long *top = task_stack_page(current) + THREAD_SIZE;
	struct ndm_call_path *path = ndm_test_alloc(test, sizeof(*path));

	marks.offsets[0] = sizeof(long);
	path->frames[0] = READ_ONCE_NOCHECK(top[-1]);
	KUNIT_EXPECT_TRUE(test, ndm_path_is_current(path, &marks, top - 2));
	KUNIT_EXPECT_FALSE(test, ndm_path_is_current(path, &marks, top - 1));
	/* This has the right word in the right place, but is no stack. */
	path->frames[1] = path->frames[0];
	KUNIT_EXPECT_FALSE(test, ndm_path_is_current(path, &marks, path->frames));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_path_is_known_just_when_unwinding_finds_it),
	KUNIT_CASE(nothing_is_read_beyond_the_stack),
	{}
};

NDM_SUITE(call_path);
