// SPDX-License-Identifier: GPL-2.0
/* TCP segments that wait in the out-of-order tree, which overwrites skb->dev. */
#include <netinet/tcp.h>
#include <unistd.h>

#include "traffic.h"

#define SEGMENT_BYTES 100

struct segment {
	struct tcphdr header;
	char data[SEGMENT_BYTES];
};

static unsigned int queue_sequence(int fd, int queue)
{
	socklen_t len = sizeof(unsigned int);
	unsigned int sequence;

	set_int(fd, SOL_TCP, TCP_REPAIR, 1);
	set_int(fd, SOL_TCP, TCP_REPAIR_QUEUE, queue);
	MUST(getsockopt(fd, SOL_TCP, TCP_QUEUE_SEQ, &sequence, &len));
	set_int(fd, SOL_TCP, TCP_REPAIR, TCP_REPAIR_OFF_NO_WP);
	return sequence;
}

/* For IPv6 the kernel can fill in the checksum of a raw segment. */
static void run_gaps(char **args)
{
	struct address to = make_address(args[0], number(args[1])), from = to;
	int raw = MUST(socket(AF_INET6, SOCK_RAW, IPPROTO_TCP));
	int fd = client_socket(&to, SOCK_STREAM);
	struct segment segment = {};
	unsigned int sequence;

	set_int(raw, SOL_IPV6, IPV6_CHECKSUM, offsetof(struct tcphdr, check));
	MUST(connect(fd, &to.any, to.len));
	MUST(getsockname(fd, &from.any, &from.len));
	sequence = queue_sequence(fd, TCP_SEND_QUEUE);
	segment.header.source = from.v6.sin6_port;
	segment.header.dest = to.v6.sin6_port;
	segment.header.ack_seq = htonl(queue_sequence(fd, TCP_RECV_QUEUE));
	segment.header.doff = sizeof(segment.header) / 4;
	segment.header.ack = 1;
	segment.header.window = htons(1000);
	to.v6.sin6_port = 0;

	/* Highest first: the kernel prunes only to make room for lower ones. */
	sequence += 2 * SEGMENT_BYTES * option("count", 1);
	for (; next_round(); sequence -= 2 * SEGMENT_BYTES) {
		segment.header.seq = htonl(sequence);
		MUST(sendto(raw, &segment, sizeof(segment), 0, &to.any, to.len));
	}
	while (recv(raw, payload, sizeof(payload), MSG_DONTWAIT) > 0)
		;
}

DEFINE_MODE(gaps, 2, "IPV6-ADDR PORT " ROUNDS "\n"
	    "\tConnect, and send segments with a gap before each.")
