// SPDX-License-Identifier: GPL-2.0
/*
 * A driver's free may be handed to the CPU that allocated the skb, which gets
 * to it whenever it next runs NET_RX. That is no wait in the device, and only
 * the location of the consume_skb shows it.
 */
#include <linux/jiffies.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>

#include "core/symbols.h"
#include "latency/deferred.h"

/* Each is a location shifted left, and its answer. Drivers have few. */
static unsigned long answers[64];

/* The flush, and the callers into which a compiler may inline it. */
static const char *const flushers[] = {
	"skb_defer_free_flush",
	"__skb_defer_free_flush",
	"net_rx_action",
	"napi_threaded_poll*",
	"__napi_busy_loop",
};

static noinline_for_stack bool is_flush(unsigned long location)
{
	char name[KSYM_SYMBOL_LEN];
	int i;

	sprint_symbol_no_offset(name, location);
	for (i = 0; i < ARRAY_SIZE(flushers); i++)
		if (ndm_function_is(name, flushers[i]))
			return true;
	return false;
}

/**
 * ndm_free_was_deferred() - tell a late free from a driver's own
 * @location: of a consume_skb, or 0 on a kernel that does not defer these
 *
 * Naming a location is slow, so it is done once for each.
 *
 * Context: any but NMI.
 * Return: whether it was.
 */
bool ndm_free_was_deferred(unsigned long location)
{
	unsigned long answer;
	u32 i;

	if (!location)
		return false;

	for (i = 0; i < ARRAY_SIZE(answers); i++) {
		answer = READ_ONCE(answers[i]);
		if (!answer)
			break;
		if ((answer & ~1UL) == location << 1)
			return answer & 1;
	}

	/* Each reload of a driver brings new addresses. */
	if (i == ARRAY_SIZE(answers))
		i = jiffies % ARRAY_SIZE(answers);
	answer = location << 1 | is_flush(location);
	WRITE_ONCE(answers[i], answer);
	return answer & 1;
}
