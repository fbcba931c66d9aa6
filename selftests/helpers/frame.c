// SPDX-License-Identifier: GPL-2.0
/* Raw Ethernet frames. */
#include <ctype.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "traffic.h"

#define MAX_FRAME (1 << 16)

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

/* In network order. @len is even. */
uint16_t internet_checksum(const void *data, size_t len)
{
	const unsigned char *bytes = data;
	uint32_t sum = 0;

	for (size_t i = 0; i < len; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return htons(~sum);
}

static void sum_ip_header(unsigned char *header)
{
	unsigned char *field = header + offsetof(struct iphdr, check);
	uint16_t sum;

	memset(field, 0, sizeof(sum));
	sum = internet_checksum(header, (header[0] & 0xf) * 4);
	memcpy(field, &sum, sizeof(sum));
}

static void increment_be16(unsigned char *field)
{
	if (!++field[1])
		field[0]++;
}

static void send_frame(int fd, const unsigned char *frame, size_t len)
{
	if (send(fd, frame, len, 0) < 0 && errno != ENOBUFS)
		err(1, "send");
}

static void run_frame(char **args)
{
	static unsigned char frame[MAX_FRAME];
	size_t len = parse_hex(args[1], frame, sizeof(frame));
	long vary = option("vary", -1), ipsum = option("ipsum", 0);
	int fd = packet_socket(args[0]);

	len = MAX(len, (size_t)option("pad", ETH_ZLEN));
	while (next_round()) {
		if (ipsum)
			sum_ip_header(frame + ETH_HLEN);
		send_frame(fd, frame, len);
		if (vary >= 0)
			increment_be16(frame + vary);
	}
}

DEFINE_MODE(frame, 2, "DEV HEX [pad=60] [vary=OFFSET] [ipsum=] " ROUNDS "\n"
	    "\tSend frames, counting up the 16 bits at vary=. With ipsum=1, correct\n"
	    "\tthe checksum of the IPv4 header.")

static void run_spread(char **args)
{
	static unsigned char frame[MAX_FRAME];
	size_t len = MAX(parse_hex(args[1], frame, sizeof(frame)), ETH_ZLEN);
	int fd = MUST(socket(AF_PACKET, SOCK_RAW, 0));
	struct sockaddr_ll to = { .sll_family = AF_PACKET };
	char dev[2 * IFNAMSIZ];

	for (long n = option("first", 1); n <= option("last", 1); n++) {
		snprintf(dev, sizeof(dev), "%s%ld", args[0], n);
		to.sll_ifindex = if_nametoindex(dev);
		for (long left = option("each", n); left; left--)
			MUST(sendto(fd, frame, len, 0, (struct sockaddr *)&to,
				    sizeof(to)));
	}
}

DEFINE_MODE(spread, 2, "PREFIX HEX [first=1] [last=1] [each=N]\n"
	    "\tSend frames on every device PREFIXN from first= to last=.")

static void run_mangle(char **args)
{
	static unsigned char whole[MAX_FRAME], frame[MAX_FRAME];
	int fd = packet_socket(args[0]);
	long sent = 0;

	srandom(option("seed", 1));
	while (*++args) {
		size_t len = parse_hex(*args, whole, sizeof(whole));

		for (size_t cut = ETH_HLEN; cut <= len; cut++, sent++)
			send_frame(fd, whole, cut);
		for (long left = option("damaged", 0); left; left--, sent++) {
			memcpy(frame, whole, len);
			for (int i = 0; i < 3; i++)
				frame[ETH_HLEN + random() % (len - ETH_HLEN)] =
					random();
			send_frame(fd, frame, len);
		}
	}
	printf("%ld\n", sent);
}

DEFINE_MODE(mangle, 2, "DEV HEX... [damaged=0] [seed=1]\n"
	    "\tSend each frame cut at every length, then damaged= copies with random\n"
	    "\tbytes changed. Print how many were sent.")
