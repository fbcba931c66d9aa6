// SPDX-License-Identifier: GPL-2.0
/* Many namespaces that look like pods, without an exec for each. */
#include <arpa/inet.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "traffic.h"

#define TCP_PORT	80
#define FIRST_UDP_PORT	5000
#define NR_CONNECTIONS	7
#define NR_UDP_SOCKETS	5

static struct address address_of(int pod, int port)
{
	char text[INET_ADDRSTRLEN];

	snprintf(text, sizeof(text), "10.64.%d.%d", pod >> 8 & 255, pod & 255);
	return make_address(text, port);
}

static void configure(int pod)
{
	struct ifreq request = { .ifr_name = "eth0" };
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));

	request.ifr_addr = address_of(pod, 0).any;
	MUST(ioctl(fd, SIOCSIFADDR, &request));
	request.ifr_flags = IFF_UP;
	MUST(ioctl(fd, SIOCSIFFLAGS, &request));
	close(fd);
}

static void open_sockets(int pod)
{
	struct address own = address_of(pod, TCP_PORT);
	int listener = server_socket(TCP_PORT, SOCK_STREAM);

	MUST(listen(listener, 1));
	for (int i = 0; i < NR_CONNECTIONS; i++) {
		MUST(connect(client_socket(&own, SOCK_STREAM), &own.any, own.len));
		MUST(accept(listener, NULL, NULL));
	}
	for (int i = 0; i < NR_UDP_SOCKETS; i++)
		server_socket(FIRST_UDP_PORT + i, SOCK_DGRAM);
}

static void run_pods(char **args)
{
	char name[64];
	int status;

	for (int pod = number(args[1]); pod <= number(args[2]); pod++) {
		snprintf(name, sizeof(name), "%s%d", args[0], pod);
		enter_netns(name);
		configure(pod);
		if (!option("busy", 0))
			continue;
		if (!MUST(fork())) {
			open_sockets(pod);
			become_daemon();
			pause();
		}
		MUST(wait(&status));
		if (status)
			errx(1, "%s did not start", name);
	}
}

DEFINE_MODE(pods, 3, "PREFIX FIRST LAST [busy=0]\n"
	    "\tIn each namespace PREFIXN, bring eth0 up with the address 10.64.0.0/8, plus N.\n"
	    "\tWith busy=1, leave a daemon with 20 sockets there, and print its id.")

static void run_strays(char **args)
{
	for (int pod = number(args[0]); pod <= number(args[1]); pod++) {
		struct address to = address_of(pod, 9);
		int fd = client_socket(&to, SOCK_DGRAM);

		MUST(sendto(fd, payload, 1, 0, &to.any, to.len));
		close(fd);
	}
}

DEFINE_MODE(strays, 2, "FIRST LAST\n\tSend a datagram to a closed port of each of those pods.")
