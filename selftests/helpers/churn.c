// SPDX-License-Identifier: GPL-2.0
/* What programs do all day, which loses nothing and yet calls kfree_skb. */
#include <linux/rtnetlink.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include "traffic.h"

static void talk_and_close(int client, int server)
{
	write_fully(client, 100);
	read_fully(server, 100);
	close(client);
	MUST(read(server, payload, 1));
	close(server);
}

static void use_tcp(void)
{
	struct address at = make_address("127.0.0.1", 0);
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
	int client = MUST(socket(AF_INET, SOCK_STREAM, 0));

	MUST(bind(listener, &at.any, at.len));
	MUST(listen(listener, 1));
	MUST(getsockname(listener, &at.any, &at.len));
	MUST(connect(client, &at.any, at.len));
	talk_and_close(client, MUST(accept(listener, NULL, NULL)));
	close(listener);
}

static void use_unix(void)
{
	struct sockaddr_un nobody = { AF_UNIX, "/run/netns/no-such-socket" };
	int fd[2];

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fd));
	talk_and_close(fd[0], fd[1]);

	fd[0] = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	if (!connect(fd[0], (struct sockaddr *)&nobody, sizeof(nobody)))
		errx(1, "%s exists", nobody.sun_path);
	close(fd[0]);
}

static void use_netlink(void)
{
	int fd = MUST(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
	} request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = RTM_GETLINK,
		.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
		.link.ifi_index = 1,
	};

	/* The acknowledgment stays unread. */
	MUST(send(fd, &request, sizeof(request), 0));
	MUST(recv(fd, payload, sizeof(payload), 0));
	close(fd);
}

static void run_churn(char **args)
{
	while (next_round()) {
		if (option("tcp", 1))
			use_tcp();
		use_unix();
		use_netlink();
	}
}

DEFINE_MODE(churn, 0, "[tcp=1] " ROUNDS "\n"
	    "\tClean use of TCP on loopback, AF_UNIX and netlink.")
