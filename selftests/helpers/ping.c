// SPDX-License-Identifier: GPL-2.0
/* Echo requests on a raw socket, as ping(8) sends them when it is root. */
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>

#include "traffic.h"

static void await_reply(int fd, bool v6)
{
	int type_at = v6 ? 0 : sizeof(struct iphdr);
	unsigned char reply[256];

	do {
		wait_readable(fd);
		MUST(recv(fd, reply, sizeof(reply), 0));
	} while (reply[type_at] != (v6 ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY));
}

static void run_ping(char **args)
{
	struct address to = make_address(args[0], 0);
	bool v6 = to.any.sa_family == AF_INET6;
	struct icmphdr request = {
		.type = v6 ? ICMP6_ECHO_REQUEST : ICMP_ECHO,
		/* A reply of nothing but zeros would fail its checksum. */
		.un.echo.id = htons(1),
	};
	int fd = MUST(socket(to.any.sa_family, SOCK_RAW,
			     v6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP));

	/* The kernel sums ICMPv6 itself. */
	if (!v6)
		request.checksum = internet_checksum(&request, sizeof(request));
	while (next_round()) {
		MUST(sendto(fd, &request, sizeof(request), 0, &to.any, to.len));
		if (option("wait", 1))
			await_reply(fd, v6);
	}
}

DEFINE_MODE(ping, 1,
	    "ADDR [wait=1] " ROUNDS "\n\tPing, and wait for each reply.")
