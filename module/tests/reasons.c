// SPDX-License-Identifier: GPL-2.0
#include "compat/reasons.c"
#include "support.h"

#ifdef NDM_HAVE_SUBSYS_REASONS
static char listed[128];

static void note(u32 reason, const char *name)
{
	size_t used = strlen(listed);

	scnprintf(listed + used, sizeof(listed) - used, "%x=%s ", reason, name);
}

static const char *numbered(const char *const *names, size_t count)
{
	const struct drop_reason_list list = { names, count };

	listed[0] = '\0';
	list_subsys(3, &list, note);
	return listed;
}

/* Open vSwitch's first reason is its subsystem's 1, wherever the list has it. */
static void both_lists_of_open_vswitch_agree(struct kunit *test)
{
	static const char *const names[] = {
		NULL, "OVS_DROP_LAST_ACTION", "OVS_DROP_ACTION_ERROR"
	};
	const char *want = "30001=OVS_DROP_LAST_ACTION 30002=OVS_DROP_ACTION_ERROR ";

	KUNIT_EXPECT_STREQ(test, numbered(names, 3), want);
	KUNIT_EXPECT_STREQ(test, numbered(names + 1, 2), want);
}

static void other_lists_count_from_zero(struct kunit *test)
{
	static const char *const names[] = { "RX_DROP_UNUSABLE", "RX_DROP_U_DUP" };

	KUNIT_EXPECT_STREQ(test, numbered(names, 2),
			   "30000=RX_DROP_UNUSABLE 30001=RX_DROP_U_DUP ");
	KUNIT_EXPECT_STREQ(test, numbered(NULL, 0), "");
}
#endif

static struct kunit_case cases[] = {
#ifdef NDM_HAVE_SUBSYS_REASONS
	KUNIT_CASE(both_lists_of_open_vswitch_agree),
	KUNIT_CASE(other_lists_count_from_zero),
#endif
	{}
};

NDM_SUITE(reasons);
