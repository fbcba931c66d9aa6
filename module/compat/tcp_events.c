// SPDX-License-Identifier: GPL-2.0
#include "compat/tcp_events.h"

/* The kernel's list is in the order of its enum, but only by convention. */
#define NAMED(name) { SK_RST_REASON_##name, #name },

/* Return the kernel's name without its prefix, or NULL if it has none. */
const char *ndm_reset_reason_name(unsigned int reason)
{
#ifdef NDM_HAVE_RESET_REASON
	static const struct {
		unsigned int reason;
		const char *name;
	} names[] = { DEFINE_RST_REASON(NAMED, NAMED) };
	int i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].reason == reason)
			return names[i].name;
#endif
	return NULL;
}
