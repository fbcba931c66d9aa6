// SPDX-License-Identifier: GPL-2.0
/* UDP senders and receivers. */
#include <errno.h>
#include <netinet/udp.h>
#include <unistd.h>

#include "traffic.h"

/* Errors by which the kernel tells a sender of the drop that a test wants. */
static bool is_drop(int error)
{
	return error == EPERM || error == ENOBUFS || error == ENETUNREACH ||
	       error == EHOSTUNREACH || error == EMSGSIZE || error == ENETDOWN;
}

static void run_udp(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	long size = option("size", 18), grow = option("grow", 0);
	int fd = client_socket(&to, SOCK_DGRAM);

	if (option("gso", 0))
		set_int(fd, SOL_UDP, UDP_SEGMENT, option("gso", 0));
	for (; next_round(); size += grow)
		if (sendto(fd, payload, size, 0, &to.any, to.len) < 0 &&
		    !is_drop(errno))
			err(1, "sendto");
}

DEFINE_MODE(udp, 2,
	    "ADDR PORT [size=18] [grow=] [gso=SEGMENT] " ROUNDS "\n\t"
	    SOCKET_OPTIONS "\n\tSend datagrams, each grow= bytes longer than the last.")

static void run_caller(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	int fd = client_socket(&to, SOCK_DGRAM);

	MUST(connect(fd, &to.any, to.len));
	MUST(send(fd, payload, 1, 0));
	become_daemon();
	pause();
}

DEFINE_MODE(caller, 2, "ADDR PORT [name=]\n\t" SOCKET_OPTIONS "\n"
	    "\tA daemon that connects a UDP socket, and sends one datagram.")

static void run_reader(char **args)
{
	int fd = server_socket(number(args[0]), SOCK_DGRAM);
	long gap_us = option("gap_us", 0);

	become_daemon();
	for (;;) {
		MUST(recv(fd, payload, sizeof(payload), 0));
		sleep_us(gap_us);
	}
}

DEFINE_MODE(reader, 1, "PORT [addr=0.0.0.0] [dev=] [rcvbuf=] [gap_us=] [name=]\n"
	    "\tA daemon that reads every datagram.")

static void run_deaf(char **args)
{
	server_socket(number(args[0]), SOCK_DGRAM);
	become_daemon();
	pause();
}

DEFINE_MODE(deaf, 1, "PORT [addr=0.0.0.0] [rcvbuf=] [name=]\n"
	    "\tA daemon that reads no datagram.")
