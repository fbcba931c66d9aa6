// SPDX-License-Identifier: GPL-2.0
/* Native XDP drops a frame before it has an skb, so only its driver knows. */
#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/ethtool.h>
#include <linux/netlink.h>
#include <linux/sockios.h>

#include "host/visit.h"
#include "match.h"
#include "output/text.h"

/*
 * The kernel writes as many statistics as there are by then, whatever room it
 * is given, and their number grows with the queues. Untouched pages are free.
 */
#define MAX_STATISTICS	(1 << 18)

static int ethtool(int fd, const struct row *link, void *command)
{
	struct ifreq request = { .ifr_data = command };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s",
		 text_unescape(cell(link, "DEV")));
	return ioctl(fd, SIOCETHTOOL, &request);
}

/* Drivers offer a total, a number for each queue, or both. */
static uint64_t count_drops(const struct ethtool_gstrings *names,
			    const struct ethtool_stats *values)
{
	uint64_t total = 0, of_queues = 0;

	for (size_t i = 0; i < names->len && i < values->n_stats; i++) {
		const char *name = strf("%.*s", ETH_GSTRING_LEN,
					names->data + i * ETH_GSTRING_LEN);

		/* gve has the queue last, as in rx_xdp_drop[0]. */
		if (!matches("*xdp_drop|*xdp_drops|*xdp_drop[[]*", name))
			continue;
		if (strpbrk(name, "0123456789"))
			of_queues += values->data[i];
		else
			total += values->data[i];
	}
	return total ?: of_queues;
}

void gather_xdp_drops(struct visit *visit, const struct row *link)
{
	struct ethtool_gstrings *names = xalloc(MAX_STATISTICS, ETH_GSTRING_LEN);
	struct ethtool_stats *values = xalloc(MAX_STATISTICS, sizeof(uint64_t));
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;
	if (fd >= 0 && !ethtool(fd, link, names) && !ethtool(fd, link, values))
		visit_count(visit, link, "xdp_drops", count_drops(names, values));
	else if (errno != EOPNOTSUPP && errno != ENODEV)
		visit_failed(visit, "driver statistics", errno);
	if (fd >= 0)
		close(fd);
	free(names);
	free(values);
}
