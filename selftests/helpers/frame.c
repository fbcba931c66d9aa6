// SPDX-License-Identifier: GPL-2.0
/* Raw Ethernet frames. */
#include <ctype.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/param.h>

#include "traffic.h"

int packet_socket(const char *dev)
{
	struct sockaddr_ll at = {
		.sll_family = AF_PACKET,
		.sll_ifindex = if_nametoindex(dev),
	};
	int fd = MUST(socket(AF_PACKET, SOCK_RAW, 0));

	if (!at.sll_ifindex)
		err(1, "%s", dev);
	MUST(bind(fd, (struct sockaddr *)&at, sizeof(at)));
	return fd;
}

size_t parse_hex(const char *hex, unsigned char *bytes, size_t room)
{
	size_t len = 0;

	while (*hex) {
		if (isspace(*hex)) {
			hex++;
			continue;
		}
		if (len == room || !isxdigit(hex[0]) || !isxdigit(hex[1]))
			errx(1, "bad or too much hex at \"%s\"", hex);
		if (sscanf(hex, "%2hhx", &bytes[len++]) == 1)
			hex += 2;
	}
	return len;
}

static void increment_be16(unsigned char *field)
{
	if (!++field[1])
		field[0]++;
}

static void run_frame(char **args)
{
	static unsigned char frame[1 << 16];
	size_t len = parse_hex(args[1], frame, sizeof(frame));
	long vary = option("vary", -1);
	int fd = packet_socket(args[0]);

	len = MAX(len, (size_t)option("pad", ETH_ZLEN));
	while (next_round()) {
		if (send(fd, frame, len, 0) < 0 && errno != ENOBUFS)
			err(1, "send");
		if (vary >= 0)
			increment_be16(frame + vary);
	}
}

MODE(frame, 2, "DEV HEX [pad=60] [vary=OFFSET] " ROUNDS "\n"
     "\tSend frames, counting up the 16 bits at vary=.")
