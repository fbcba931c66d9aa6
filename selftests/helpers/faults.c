// SPDX-License-Identifier: GPL-2.0
/* Daemons that hold in place a fault which no stock command can set up. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_tun.h>

#include "traffic.h"

static void hold(void)
{
	become_daemon();
	pause();
}

static void run_deaf_tun(char **args)
{
	struct ifreq request = { .ifr_flags = IFF_TUN | IFF_NO_PI };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", args[0]);
	MUST(ioctl(MUST(open("/dev/net/tun", O_RDWR)), TUNSETIFF, &request));
	hold();
}

DEFINE_MODE(deaf_tun, 1, "DEV\n\tA daemon that opens a tun and reads nothing.")

static void run_deaf_raw(char **args)
{
	long protocol = number(args[0]);
	int fd = protocol ? socket(AF_INET, SOCK_RAW, protocol) :
			    socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL));

	set_int(MUST(fd), SOL_SOCKET, SO_RCVBUF, 4096);
	hold();
}

DEFINE_MODE(deaf_raw, 1, "PROTOCOL [name=]\n"
	    "\tA daemon that never reads its raw socket, or for 0 its capture.")

static void run_greedy(char **args)
{
	set_int(server_socket(number(args[0]), SOCK_DGRAM), SOL_SOCKET,
		SO_RCVBUF, 1 << 29);
	hold();
}

DEFINE_MODE(greedy, 1, "PORT [name=]\n"
	    "\tLike deaf, but asks for more buffer than rmem_max allows.")

static void run_refuser(char **args)
{
	struct sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, 0);
	int fd = server_socket(number(args[0]), SOCK_DGRAM);
	struct sock_fprog program = { 1, &refuse };

	MUST(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program,
			sizeof(program)));
	hold();
}

DEFINE_MODE(refuser, 1, "PORT [name=]\n"
	    "\tA daemon whose socket filter refuses every datagram.")

static void run_strict(char **args)
{
	int fd = server_socket(number(args[0]), SOCK_STREAM);
	struct tcp_md5sig key = { .tcpm_keylen = 1, .tcpm_key = "k" };
	const char *peer = option_text("md5", NULL);

	if (peer) {
		*(struct sockaddr_in *)&key.tcpm_addr = make_address(peer, 0).v4;
		MUST(setsockopt(fd, SOL_TCP, TCP_MD5SIG, &key, sizeof(key)));
	}
	set_int(fd, SOL_IP, IP_MINTTL, option("min_ttl", 0));
	MUST(listen(fd, 100));
	hold();
}

DEFINE_MODE(strict, 1, "PORT [md5=PEER] [min_ttl=] [name=]\n"
	    "\tA listener that demands a signature or a TTL.")
