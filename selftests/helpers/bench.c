// SPDX-License-Identifier: GPL-2.0
/* Traffic for the benchmarks in tools/bench. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "traffic.h"

#define DATAGRAM	18
#define PACE_US		100

static void send_one(int fd, const struct address *to)
{
	/* A firewall's output hook tells the sender. */
	if (sendto(fd, payload, DATAGRAM, 0, &to->any, to->len) < 0 &&
	    errno != EPERM)
		err(1, "sendto");
}

static void run_timed(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	int sender = client_socket(&to, SOCK_DGRAM), receiver = -1;

	if (option_text("to", NULL)) {
		enter_netns(option_text("to", NULL));
		receiver = server_socket(number(args[1]), SOCK_DGRAM);
	}
	while (next_timed_round()) {
		send_one(sender, &to);
		if (receiver >= 0)
			MUST(recv(receiver, payload, DATAGRAM, 0));
	}
}

DEFINE_MODE(timed, 2, "ADDR PORT [to=NS] [warm=0] [count=1] [rate=]\n"
	    "\tSend datagrams, each read in to= if that is given, and time them.")

static void run_stream(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	long size = option("size", 100), reply = option("reply", 0);
	int fd = client_socket(&to, SOCK_STREAM);

	MUST(connect(fd, &to.any, to.len));
	while (next_round()) {
		write_fully(fd, size);
		read_fully(fd, reply);
	}
}

DEFINE_MODE(stream, 2, "ADDR PORT [size=100] [reply=0] " ROUNDS "\n"
	    "\tOn one connection, write size= bytes and read reply= bytes in each round.")

static void run_echo(char **args)
{
	int listener = server_socket(number(args[0]), SOCK_STREAM);

	MUST(listen(listener, SOMAXCONN));
	become_daemon();
	for (;;) {
		int fd = MUST(accept(listener, NULL, NULL));
		long got;

		while ((got = read(fd, payload, sizeof(payload))) > 0)
			write_fully(fd, got);
		close(fd);
	}
}

DEFINE_MODE(echo, 1, "PORT\n\tA daemon that sends back what it reads by TCP.")

static pid_t start_reader(char **files)
{
	pid_t reader = MUST(fork());

	if (reader)
		return reader;
	for (; *files; files++) {
		int fd = MUST(open(*files, O_RDONLY));

		while (MUST(read(fd, payload, 4096)))
			;
		close(fd);
	}
	_exit(0);
}

static void run_paced(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	struct sched_param urgent = { .sched_priority = 1 };
	int fd = client_socket(&to, SOCK_DGRAM), status;
	long long late, worst = 0;
	pid_t reader;

	send_one(fd, &to);
	reader = start_reader(args + 2);
	MUST(sched_setscheduler(0, SCHED_FIFO, &urgent));
	do {
		long long due = now_ns() + PACE_US * 1000;

		sleep_us(PACE_US);
		send_one(fd, &to);
		late = now_ns() - due;
		worst = late > worst ? late : worst;
	} while (!MUST(waitpid(reader, &status, WNOHANG)));
	if (status)
		errx(1, "the reader failed");
	printf("%lld\n", worst);
}

DEFINE_MODE(paced, 3, "ADDR PORT FILE...\n"
	    "\tSend a datagram every 100 us, as a real-time task, while a child reads\n"
	    "\tthe files. Print the nanoseconds by which the latest one was late.")

static void run_tour(char **names)
{
	struct address to = make_address("127.0.0.1", 9);

	for (; *names; names++) {
		int fd;

		enter_netns(*names);
		fd = client_socket(&to, SOCK_DGRAM);
		send_one(fd, &to);
		close(fd);
	}
}

DEFINE_MODE(tour, 1, "NS...\n\tSend one datagram to a closed port in each.")
