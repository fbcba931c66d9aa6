// SPDX-License-Identifier: GPL-2.0
/* Both ends in one process, so that each packet's wait is known. */
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "traffic.h"

struct pair {
	int sender;
	int receiver;
};

static struct pair connect_pair(const struct address *to, int type)
{
	struct pair pair = { .sender = client_socket(to, type) };

	if (option_text("to", NULL))
		enter_netns(option_text("to", NULL));
	pair.receiver = MUST(socket(to->any.sa_family, type, 0));
	set_int(pair.receiver, SOL_SOCKET, SO_REUSEADDR, 1);
	set_int(pair.receiver, SOL_SOCKET, SO_RCVBUFFORCE, 8 << 20);
	MUST(bind(pair.receiver, &to->any, to->len));
	if (type == SOCK_STREAM)
		MUST(listen(pair.receiver, 1));
	MUST(connect(pair.sender, &to->any, to->len));
	if (type == SOCK_STREAM) {
		pair.receiver = MUST(accept(pair.receiver, NULL, NULL));
		set_int(pair.sender, SOL_TCP, TCP_NODELAY, 1);
	}
	return pair;
}

static void run_deliver(char **args)
{
	bool tcp = !strcmp(option_text("proto", "udp"), "tcp");
	struct address to = make_address(args[0], number(args[1]));
	struct pair pair = connect_pair(&to, tcp ? SOCK_STREAM : SOCK_DGRAM);
	long size = option("size", 18), writes = option("writes", 1);
	long hold_us = option("hold_us", 0);

	while (next_round()) {
		for (long i = 0; i < writes; i++)
			write_fully(pair.sender, size);
		wait_readable(pair.receiver);
		sleep_us(hold_us);
		read_fully(pair.receiver, size * writes);
	}
}

DEFINE_MODE(deliver, 2,
	    "ADDR PORT [to=NS] [proto=udp] [size=18] [writes=1] [hold_us=]\n\t"
	    ROUNDS "\n\t" SOCKET_OPTIONS "\n"
	    "\tSend to a socket of our own, let it wait hold_us= there, and read it.")
