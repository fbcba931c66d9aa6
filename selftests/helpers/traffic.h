/* SPDX-License-Identifier: GPL-2.0 */
/*
 * traffic MODE ARGUMENT... [OPTION=VALUE...]
 *
 * Exact traffic for the selftests. Any file in this directory can add a mode
 * with DEFINE_MODE(). Every mode takes ns=NAME and cpu=NUMBER, and an option that
 * its usage text does not name is an error.
 */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include <err.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

struct mode {
	const char *name;
	int min_args;
	const char *usage;
	void (*run)(char **args);
	struct mode *next;
};

void add_mode(struct mode *mode);

/* Registers run_NAME(args), where args has no options and ends with NULL. */
#define DEFINE_MODE(name_, min_args_, usage_)				\
	static void __attribute__((constructor)) add_##name_(void)	\
	{								\
		static struct mode mode = {				\
			#name_, min_args_, usage_, run_##name_, NULL	\
		};							\
		add_mode(&mode);					\
	}

#define MUST(call) must_succeed(call, #call)

static inline long must_succeed(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

/* main.c */
const char *option_text(const char *name, const char *otherwise);
long option(const char *name, long otherwise);
long number(const char *text);

/* process.c */
void enter_netns(const char *name);
void pin_to_cpu(int cpu);
void become_daemon(void);
long long now_ns(void);
void sleep_us(long us);

/*
 * Paces a loop by count= (0: until SIGTERM, and then the number of rounds is
 * printed), with gap_us= of sleep after every burst= rounds. With warm=, the loop
 * is timed instead: see timing.c.
 */
#define ROUNDS "[count=1] [gap_us=] [burst=1] [warm=] [rate=]"
bool next_round(void);

/* timing.c */
bool next_timed_round(void);

/* socket.c */
struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	};
	socklen_t len;
};

#define SOCKET_OPTIONS \
	"[from=ADDR] [sport=] [dev=] [ttl=] [tos=] [mark=] [sndbuf=] [df=] [pacing=]"

extern char payload[1 << 17];

struct address make_address(const char *host, int port);
void set_int(int fd, int level, int name, int value);
int client_socket(const struct address *to, int type);
int server_socket(int port, int type);
void wait_readable(int fd);
void read_fully(int fd, long bytes);
void write_fully(int fd, long bytes);

/* frame.c */
int packet_socket(const char *dev);
size_t parse_hex(const char *hex, unsigned char *bytes, size_t room);
uint16_t internet_checksum(const void *data, size_t len);

#endif
