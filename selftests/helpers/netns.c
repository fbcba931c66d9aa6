// SPDX-License-Identifier: GPL-2.0
/* Namespace set-up that would cost a shell many slow execs. */
#include <fcntl.h>
#include <limits.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "traffic.h"

#define READY_TRIES 2000
#define READY_GAP_US 5000

static void set_ipv6_default(const char *name, int value)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/proc/sys/net/ipv6/conf/%s", name);
	fd = open(path, O_WRONLY);
	if (fd < 0)	/* no IPv6 is quiet enough */
		return;
	MUST(dprintf(fd, "%d\n", value));
	close(fd);
}

static void quieten_ipv6(void)
{
	if (!option("ipv6", 0)) {
		set_ipv6_default("all/disable_ipv6", 1);
		return;
	}
	set_ipv6_default("default/accept_dad", 0);
	set_ipv6_default("default/router_solicitations", 0);
	/* Listener reports cannot be turned off, but can be over at once. */
	set_ipv6_default("default/mldv2_unsolicited_report_interval", 1);
}

static void link_ioctl(const char *dev, int command, struct ifreq *request)
{
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));

	snprintf(request->ifr_name, IFNAMSIZ, "%s", dev);
	if (ioctl(fd, command, request))
		err(1, "%s", dev);
	close(fd);
}

static void run_netns(char **names)
{
	for (; *names; names++) {
		struct ifreq up = { .ifr_flags = IFF_UP };
		char path[PATH_MAX];
		struct stat file;

		snprintf(path, sizeof(path), "/run/netns/%s", *names);
		close(MUST(open(path, O_CREAT | O_EXCL, 0)));
		MUST(unshare(CLONE_NEWNET));
		MUST(mount("/proc/self/ns/net", path, "none", MS_BIND, NULL));
		quieten_ipv6();
		link_ioctl("lo", SIOCSIFFLAGS, &up);
		MUST(stat(path, &file));
		printf("%s %llu\n", *names, (unsigned long long)file.st_ino);
	}
}

DEFINE_MODE(netns, 1, "NAME... [ipv6=0]\n"
	    "\tMake quiet namespaces, and print each one's name and inode number.")

static bool is_running(const char *dev)
{
	struct ethtool_value link = { .cmd = ETHTOOL_GLINK };
	struct ifreq request = {};

	link_ioctl(dev, SIOCGIFFLAGS, &request);
	if (!(request.ifr_flags & IFF_RUNNING))
		return false;
	/* This takes the RTNL, so a link event under way has ended after it. */
	request.ifr_data = (void *)&link;
	link_ioctl(dev, SIOCETHTOOL, &request);
	return link.data;
}

static void run_ready(char **devs)
{
	for (; *devs; devs++) {
		for (int tries = 0; !is_running(*devs); tries++) {
			if (tries == READY_TRIES)
				errx(1, "%s does not come up", *devs);
			sleep_us(READY_GAP_US);
		}
	}
}

DEFINE_MODE(ready, 1, "DEV...\n\tWait until the devices can transmit.")
