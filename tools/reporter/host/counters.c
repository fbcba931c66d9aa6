// SPDX-License-Identifier: GPL-2.0
/* The counters and settings that /proc shows. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/visit.h"
#include "match.h"
#include "model/file.h"
#include "model/kernel_names.h"

/* Splits in place, unlike next_word(), which would copy every number. */
static char *take_word(char **line)
{
	return *line ? strtok_r(*line, " \t", line) : NULL;
}

static void keep_mib(struct visit *visit, const char *group, const char *name,
		     const char *digits)
{
	uint64_t value;

	if (!digits || !parse_u64(digits, &value))
		return;
	/* All namespaces have the same counters, so one of them names the zeroes. */
	if (!value && !visit->is_first)
		return;
	name = strf("%s%s", group, name);
	if (!is_gathered_counter(name))
		return;
	visit_count(visit, NULL, name, value);
	if (!value)
		return;
	if (matches("Udp*InErrors", name))
		visit->needs |= NEED_UDP;
	if (streq(name, "TcpExtListenDrops"))
		visit->needs |= NEED_LISTENERS;
	if (streq(name, "TcpExtTCPTimeouts"))
		visit->needs |= NEED_STALLED;
	if (matches("*ReasmFails|*OutNoRoutes", name))
		visit->needs |= NEED_DETAIL;
}

/* "Group: Name Name" above "Group: 1 2" */
static void read_line_pairs(struct visit *visit, const char *file)
{
	char *text = visit_read(visit, file), *names, *values, *group, *name;

	while ((names = strsep(&text, "\n")) && (values = strsep(&text, "\n"))) {
		group = strsep(&names, ":");
		take_word(&values);
		while ((name = take_word(&names)))
			keep_mib(visit, group, name, take_word(&values));
	}
}

/* "Name 1" */
static void read_lines(struct visit *visit, const char *file)
{
	char *text = visit_read(visit, file), *line, *name;

	while ((line = strsep(&text, "\n")) && (name = take_word(&line)))
		keep_mib(visit, "", name, take_word(&line));
}

/* Sums one column of hexadecimal numbers, which have a line for each CPU. */
static uint64_t sum_column(const char *lines, int column)
{
	uint64_t sum = 0, value = 0;
	char *end;

	for (; lines && *lines; lines = strchr(lines + 1, '\n')) {
		end = (char *)lines;
		for (int i = 0; i <= column; i++)
			value = strtoull(end, &end, 16);
		sum += value;
	}
	return sum;
}

/* A file of /proc/net/stat: the @wanted columns, named PREFIX_COLUMN. */
static void read_stat(struct visit *visit, const char *file, const char *prefix,
		      const char *wanted)
{
	char *text = visit_read(visit, strf("stat/%s", file));
	char *names = strsep(&text, "\n"), *name;

	for (int column = 0; (name = take_word(&names)); column++)
		if (matches(wanted, name))
			visit_count(visit, NULL, strf("%s_%s", prefix, name),
				    sum_column(text, column));
}

void gather_counters(struct visit *visit)
{
	read_line_pairs(visit, "snmp");
	read_line_pairs(visit, "netstat");
	read_lines(visit, "snmp6");
	read_lines(visit, "xfrm_stat");
	read_stat(visit, "nf_conntrack", "conntrack",
		  "drop|early_drop|insert_failed|invalid");
}

/* Of "min pressure max", only the last is a limit that drops. */
static void read_sysctl(struct visit *visit, int directory, const char *name)
{
	char *path = strf("%s", strchr(name, '.') + 1), *value, *last;

	for (char *dot; (dot = strchr(path, '.'));)
		*dot = '/';
	value = file_read_value_at(directory, path);
	if (!value) {
		if (errno != ENOENT)
			visit_failed(visit, "/proc/sys/net", errno);
		return;
	}
	last = strrchr(value, '\t');
	visit_set(visit, strf("net.%s", name), last ? last + 1 : value);
}

/*
 * Every namespace has its own /proc/sys/net/ipv4, and the kernel searches them
 * all at each look-up of that name. So a directory is opened only once for a
 * run of names that share it.
 */
void read_sysctls(struct visit *visit, const char *const *names)
{
	while (*names) {
		int len = strcspn(*names, ".");
		const char *group = strf("%.*s", len + 1, *names);
		int directory = open(strf("/proc/sys/net/%.*s", len, group),
				     O_PATH | O_CLOEXEC);

		if (directory < 0 && errno != ENOENT)
			visit_failed(visit, "/proc/sys/net", errno);
		for (; *names && starts_with(*names, group); names++)
			if (directory >= 0)
				read_sysctl(visit, directory, *names);
		if (directory >= 0)
			close(directory);
	}
}

/* The number after @field, on the line of sockstat that has @protocol. */
static void read_gauge(struct visit *visit, const char *key,
		       const char *sockstat, const char *protocol,
		       const char *field)
{
	const char *at = strstr(sockstat, protocol);

	at = at ? strstr(at, field) : NULL;
	if (at)
		visit_set(visit, key,
			  strf("%llu", strtoull(at + strlen(field), NULL, 10)));
}

/* Lines of "address ifindex length scope flags name"; scope 0 is global. */
static bool has_global_ipv6(struct visit *visit)
{
	char *text = visit_read(visit, "if_inet6"), *line, *word = NULL;

	while ((line = strsep(&text, "\n"))) {
		for (int i = 0; i < 4; i++)
			word = take_word(&line);
		if (word && streq(word, "00"))
			return true;
	}
	return false;
}

void gather_settings(struct visit *visit)
{
	read_sysctls(visit, netns_sysctls);
	read_gauge(visit, "ipfrag_bytes", visit_read(visit, "sockstat"), "FRAG:",
		   " memory ");
	visit_set(visit, "global_ipv6", has_global_ipv6(visit) ? "1" : "0");
}

void gather_host(struct visit *visit)
{
	const char *softnet = visit_read(visit, "softnet_stat");
	const char *sockstat = visit_read(visit, "sockstat");

	visit_count(visit, NULL, "softnet_processed", sum_column(softnet, 0));
	visit_count(visit, NULL, "softnet_dropped", sum_column(softnet, 1));
	visit_count(visit, NULL, "softnet_squeezed", sum_column(softnet, 2));
	visit_count(visit, NULL, "softnet_flow_limit", sum_column(softnet, 10));
	read_stat(visit, "arp_cache", "arp", "table_fulls");
	read_stat(visit, "ndisc_cache", "ndisc", "table_fulls");
	read_sysctls(visit, host_sysctls);
	read_gauge(visit, "udp_pages", sockstat, "UDP:", " mem ");
	read_gauge(visit, "tcp_pages", sockstat, "TCP:", " mem ");
}
