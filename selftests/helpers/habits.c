// SPDX-License-Identifier: GPL-2.0
/*
 * What applications do with their sockets all day, and what makes the kernel
 * call kfree_skb() although nothing is lost. One process holds both ends, so
 * each step has ended before the next begins.
 */
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <linux/if_ether.h>
#include <linux/net_tstamp.h>

#include "traffic.h"

#define SETTLE_US	20000
#define KEEPALIVE_US	1200000
#define SEND_QUEUE	2	/* for TCP_REPAIR_QUEUE */

static struct address server;

static int socket_in(const char *key, int type, int protocol)
{
	enter_netns(option_text(key, ""));
	return MUST(socket(server.any.sa_family, type, protocol));
}

static int bound_socket(int type, int protocol)
{
	int fd = socket_in("to", type, protocol);

	set_int(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	MUST(bind(fd, &server.any, server.len));
	if (type == SOCK_STREAM)
		MUST(listen(fd, 8));
	return fd;
}

static int dial(int fd)
{
	MUST(connect(fd, &server.any, server.len));
	return fd;
}

static int caller(int type, int protocol)
{
	return dial(socket_in("ns", type, protocol));
}

static int answer(int listener)
{
	wait_readable(listener);
	return MUST(accept(listener, NULL, NULL));
}

static bool is_ipv6(void)
{
	return server.any.sa_family == AF_INET6;
}

static void close_in_turn(int first, int second)
{
	close(first);
	sleep_us(SETTLE_US);
	close(second);
}

static void defer_accept(void)
{
	int listener = bound_socket(SOCK_STREAM, 0), near;

	set_int(listener, SOL_TCP, TCP_DEFER_ACCEPT, 30);
	for (int i = 0; i < 3; i++) {
		near = caller(SOCK_STREAM, 0);
		write_fully(near, 10);
		close_in_turn(near, answer(listener));
	}
}

/* The first connection fetches the cookie that the second uses. */
static void fast_open(void)
{
	int listener = bound_socket(SOCK_STREAM, 0), near, far;

	set_int(listener, SOL_TCP, TCP_FASTOPEN, 8);
	for (int i = 0; i < 2; i++) {
		near = socket_in("ns", SOCK_STREAM, 0);
		MUST(sendto(near, payload, 10, MSG_FASTOPEN, &server.any,
			    server.len));
		far = answer(listener);
		read_fully(far, 10);
		close_in_turn(far, near);
	}
}

/* As a health check does, or the loser of a race between IPv4 and IPv6. */
static void hang_up(void)
{
	static const struct linger at_once = { .l_onoff = 1 };
	int listener = bound_socket(SOCK_STREAM, 0), near, far;

	near = caller(SOCK_STREAM, 0);
	MUST(setsockopt(near, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once)));
	close_in_turn(near, answer(listener));

	/* The greeting finds a closed socket: at once, and then after a while. */
	for (int wait_us = 0; wait_us <= 100000; wait_us += 100000) {
		near = caller(SOCK_STREAM, 0);
		far = answer(listener);
		close(near);
		sleep_us(wait_us);
		write_fully(far, 100);
		close(far);
	}
}

static void leave_unread(int protocol)
{
	int listener = bound_socket(SOCK_STREAM, protocol);
	int near = caller(SOCK_STREAM, protocol), far = answer(listener);

	write_fully(near, 3000);
	wait_readable(far);
	close_in_turn(far, near);
}

static void unread_stream(void)
{
	leave_unread(0);
}

static void unread_mptcp(void)
{
	leave_unread(IPPROTO_MPTCP);
}

static void keepalive(void)
{
	int listener = bound_socket(SOCK_STREAM, 0);
	int near = caller(SOCK_STREAM, 0), far = answer(listener);

	/* Now the far end is left with a time-wait socket, which is probed. */
	close(far);
	set_int(near, SOL_SOCKET, SO_KEEPALIVE, 1);
	set_int(near, SOL_TCP, TCP_KEEPIDLE, 1);
	sleep_us(KEEPALIVE_US);
}

/* An IPv6 socket that asks for a packet's options keeps the latest packet. */
static void packet_options(void)
{
	int listener = bound_socket(SOCK_STREAM, 0), near, far;

	if (is_ipv6())
		set_int(listener, SOL_IPV6, IPV6_RECVPKTINFO, 1);
	near = caller(SOCK_STREAM, 0);
	far = answer(listener);
	for (int i = 0; i < 2; i++) {
		write_fully(near, 10);
		read_fully(far, 10);
	}
	close_in_turn(near, far);
}

static void unread_timestamps(void)
{
	int far = bound_socket(SOCK_DGRAM, 0), near = caller(SOCK_DGRAM, 0);

	set_int(near, SOL_SOCKET, SO_TIMESTAMPING,
		SOF_TIMESTAMPING_TX_SOFTWARE | SOF_TIMESTAMPING_SOFTWARE);
	/* So small that the later timestamps find the error queue full. */
	set_int(near, SOL_SOCKET, SO_RCVBUF, 1);
	for (int i = 0; i < 8; i++) {
		write_fully(near, 10);
		read_fully(far, 10);
	}
}

static void unread_error(void)
{
	struct pollfd near = { .fd = caller(SOCK_DGRAM, 0) };

	set_int(near.fd, is_ipv6() ? SOL_IPV6 : SOL_IP,
		is_ipv6() ? IPV6_RECVERR : IP_RECVERR, 1);
	write_fully(near.fd, 10);
	MUST(poll(&near, 1, 1000));
}

/* A capture and a raw socket each end with copies that they have not read. */
static void unread_copies(void)
{
	int far = bound_socket(SOCK_DGRAM, 0), near;

	MUST(socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL)));
	socket_in("to", SOCK_RAW, IPPROTO_UDP);
	near = caller(SOCK_DGRAM, 0);
	MUST(socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL)));
	write_fully(near, 10);
	read_fully(far, 10);
}

static void fragments(void)
{
	int far = bound_socket(SOCK_DGRAM, 0), near = caller(SOCK_DGRAM, 0);

	write_fully(near, 20000);
	read_fully(far, 20000);
}

/* A connection from a fixed port that begins at a sequence number of ours. */
static int caller_at_sequence(int sequence)
{
	struct address from = make_address(is_ipv6() ? "::" : "0.0.0.0", 4000);
	int fd = socket_in("ns", SOCK_STREAM, 0);

	set_int(fd, SOL_TCP, TCP_REPAIR, 1);
	set_int(fd, SOL_TCP, TCP_REPAIR_QUEUE, SEND_QUEUE);
	set_int(fd, SOL_TCP, TCP_QUEUE_SEQ, sequence);
	set_int(fd, SOL_TCP, TCP_REPAIR, 0);
	set_int(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	MUST(bind(fd, &from.any, from.len));
	return dial(fd);
}

static void reuse_port(int second_sequence)
{
	int listener = bound_socket(SOCK_STREAM, 0);
	int near = caller_at_sequence(2000000);

	close_in_turn(answer(listener), near);
	sleep_us(SETTLE_US);
	near = caller_at_sequence(second_sequence);
	close_in_turn(near, answer(listener));
}

static void reopen(void)
{
	reuse_port(3000000);
}

/* Without TCP timestamps, TIME_WAIT refuses the first SYN of this one. */
static void reopen_behind(void)
{
	reuse_port(1000000);
}

#define HABIT(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} habits[] = {
	HABIT(defer_accept), HABIT(fast_open), HABIT(hang_up),
	HABIT(unread_stream), HABIT(unread_mptcp), HABIT(keepalive),
	HABIT(packet_options), HABIT(unread_timestamps), HABIT(unread_error),
	HABIT(unread_copies), HABIT(fragments), HABIT(reopen),
	HABIT(reopen_behind),
};

static void run_habit(char **args)
{
	server = make_address(args[1], number(args[2]));
	for (size_t i = 0; i < sizeof(habits) / sizeof(*habits); i++) {
		if (strcmp(habits[i].name, args[0]))
			continue;
		habits[i].run();
		return;
	}
	errx(1, "there is no habit \"%s\"", args[0]);
}

DEFINE_MODE(habit, 3, "NAME ADDR PORT [to=NS]\n"
	    "\tPlay a client in ns= and its server in to=; see habits.c.")
