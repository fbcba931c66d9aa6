// SPDX-License-Identifier: GPL-2.0
/* IPv4 and IPv6 sockets, set up as the options say. */
#include <arpa/inet.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "traffic.h"

#define PATIENCE_MS 100000

char payload[1 << 17];

struct address make_address(const char *host, int port)
{
	struct address address = {};

	if (inet_pton(AF_INET, host, &address.v4.sin_addr) == 1) {
		address.v4.sin_family = AF_INET;
		address.v4.sin_port = htons(port);
		address.len = sizeof(address.v4);
	} else if (inet_pton(AF_INET6, host, &address.v6.sin6_addr) == 1) {
		address.v6.sin6_family = AF_INET6;
		address.v6.sin6_port = htons(port);
		address.len = sizeof(address.v6);
	} else {
		errx(1, "\"%s\" is not an address", host);
	}
	return address;
}

void set_int(int fd, int level, int name, int value)
{
	MUST(setsockopt(fd, level, name, &value, sizeof(value)));
}

static void set_if_given(int fd, int level, int name, const char *key)
{
	if (option_text(key, NULL))
		set_int(fd, level, name, option(key, 0));
}

static void set_ip_options(int fd, bool v6)
{
	int level = v6 ? SOL_IPV6 : SOL_IP;

	set_if_given(fd, level, v6 ? IPV6_UNICAST_HOPS : IP_TTL, "ttl");
	set_if_given(fd, level, v6 ? IPV6_TCLASS : IP_TOS, "tos");
	/* "Probe" sets DF whatever path MTU the kernel has learnt. */
	if (option_text("df", NULL))
		set_int(fd, level, v6 ? IPV6_MTU_DISCOVER : IP_MTU_DISCOVER,
			option("df", 0) ? IP_PMTUDISC_PROBE : IP_PMTUDISC_DONT);
}

static void bind_to_device(int fd)
{
	const char *dev = option_text("dev", NULL);

	if (dev)
		MUST(setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, dev, strlen(dev)));
}

/* A socket that can reach @to, with SOCKET_OPTIONS applied. */
int client_socket(const struct address *to, int type)
{
	int fd = MUST(socket(to->any.sa_family, type, 0));
	bool v6 = to->any.sa_family == AF_INET6;
	const char *from = option_text("from", NULL);
	struct address source;

	set_ip_options(fd, v6);
	set_if_given(fd, SOL_SOCKET, SO_MARK, "mark");
	set_if_given(fd, SOL_SOCKET, SO_MAX_PACING_RATE, "pacing");
	set_if_given(fd, SOL_SOCKET, SO_SNDBUFFORCE, "sndbuf");
	set_int(fd, SOL_SOCKET, SO_BROADCAST, 1);
	bind_to_device(fd);
	if (!from && !option("sport", 0))
		return fd;

	/* Transparent, so that the source need not be one of ours. */
	set_int(fd, SOL_IP, IP_TRANSPARENT, !!from);
	set_int(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	source = make_address(from ?: v6 ? "::" : "0.0.0.0",
			      option("sport", 0));
	MUST(bind(fd, &source.any, source.len));
	return fd;
}

/* A socket bound to @port at addr=, with rcvbuf= and dev=. "::" takes IPv4 too. */
int server_socket(int port, int type)
{
	struct address at = make_address(option_text("addr", "0.0.0.0"), port);
	int fd = MUST(socket(at.any.sa_family, type, 0));

	set_int(fd, SOL_SOCKET, SO_REUSEADDR, type == SOCK_STREAM);
	set_if_given(fd, SOL_SOCKET, SO_RCVBUFFORCE, "rcvbuf");
	bind_to_device(fd);
	MUST(bind(fd, &at.any, at.len));
	return fd;
}

void wait_readable(int fd)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };

	if (!MUST(poll(&wanted, 1, PATIENCE_MS)))
		errx(1, "nothing arrived");
}

void read_fully(int fd, long bytes)
{
	while (bytes > 0) {
		long got = MUST(read(fd, payload,
				     MIN(bytes, (long)sizeof(payload))));

		if (!got)
			errx(1, "the stream ended %ld bytes early", bytes);
		bytes -= got;
	}
}

void write_fully(int fd, long bytes)
{
	while (bytes > 0)
		bytes -= MUST(write(fd, payload,
				    MIN(bytes, (long)sizeof(payload))));
}
