// SPDX-License-Identifier: GPL-2.0
#include "compat/tcp_events.h"

#define NAMED(name) [SK_RST_REASON_##name] = #name,

/* Return the kernel's name without its prefix, or NULL if it has none. */
const char *ndm_reset_reason_name(unsigned int reason)
{
#ifdef NDM_HAVE_RESET_REASON
	static const char *const names[] = { DEFINE_RST_REASON(NAMED, NAMED) };

	if (reason < ARRAY_SIZE(names))
		return names[reason];
#endif
	return NULL;
}
