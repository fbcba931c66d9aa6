// SPDX-License-Identifier: GPL-2.0
/* TCP clients and servers. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "traffic.h"

static void drain(int fd)
{
	while (read(fd, payload, sizeof(payload)) > 0)
		;
}

static void run_syn(char **args)
{
	struct address to = make_address(args[0], number(args[1]));

	while (next_round()) {
		int fd = client_socket(&to, SOCK_STREAM | SOCK_NONBLOCK);

		if (connect(fd, &to.any, to.len) && errno != EINPROGRESS &&
		    errno != ECONNREFUSED)
			err(1, "connect");
		close(fd);
	}
}

DEFINE_MODE(syn, 2, "ADDR PORT " ROUNDS "\n\t" SOCKET_OPTIONS "\n"
	    "\tConnection attempts of one SYN each.")

static void run_tcp(char **args)
{
	struct address to = make_address(args[0], number(args[1]));

	while (next_round()) {
		int fd = client_socket(&to, SOCK_STREAM);

		MUST(connect(fd, &to.any, to.len));
		write_fully(fd, option("size", 100));
		if (option("stay", 0))
			continue;
		if (!option("close_last", 0))
			MUST(shutdown(fd, SHUT_WR));
		drain(fd);
		close(fd);
	}
	if (option("stay", 0)) {
		become_daemon();
		pause();
	}
}

DEFINE_MODE(tcp, 2,
	    "ADDR PORT [size=100] [close_last=] [stay=] [name=] " ROUNDS "\n\t"
	    SOCKET_OPTIONS "\n"
	    "\tConnect, send, and read to the end; or stay connected, as a daemon.")

static void run_rush(char **args)
{
	struct address to = make_address(args[0], number(args[1]));

	while (next_round())
		if (connect(client_socket(&to, SOCK_STREAM | SOCK_NONBLOCK), &to.any, to.len) &&
		    errno != EINPROGRESS)
			err(1, "connect");
	become_daemon();
	pause();
}

DEFINE_MODE(rush, 2, "ADDR PORT " ROUNDS "\n"
	    "\tA daemon that starts all its connections at once, and keeps them.")

static void run_server(char **args)
{
	int listener = server_socket(number(args[0]), SOCK_STREAM);

	MUST(listen(listener, SOMAXCONN));
	become_daemon();
	signal(SIGPIPE, SIG_IGN);
	for (;;) {
		int fd = MUST(accept(listener, NULL, NULL));

		if (option("request", 0))
			read_fully(fd, option("request", 0));
		else
			drain(fd);
		write_fully(fd, option("reply", 0));
		close(fd);
	}
}

DEFINE_MODE(server, 1,
	    "PORT [request=] [reply=] [addr=0.0.0.0] [rcvbuf=] [name=]\n"
	    "\tA daemon that reads request= bytes, or all, then replies and closes.")

static void run_listener(char **args)
{
	MUST(listen(server_socket(number(args[0]), SOCK_STREAM),
		    option("backlog", 1)));
	become_daemon();
	pause();
}

DEFINE_MODE(listener, 1, "PORT [backlog=1] [addr=0.0.0.0] [rcvbuf=] [name=]\n"
	    "\tA daemon that never accepts.")
