/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the kernel over netlink, and reading its answers within bounds. */
#ifndef HOST_NETLINK_H
#define HOST_NETLINK_H

#include <libmnl/libmnl.h>

#include "model/table.h"

/* Part of a message. What is absent is empty, and reads as zeroes. */
struct span {
	const char *data;
	size_t len;
};

struct span span_skip(struct span span, size_t len);
/* Takes the next attribute off @list; false at its end. */
bool span_next(struct span *list, unsigned int *type, struct span *value);
/* The value of the first attribute of that type in @list. */
struct span span_attr(struct span list, unsigned int type);
/* Fills @to with as much as there is, and the rest with zeroes. */
void span_copy(struct span span, void *to, size_t size);
uint32_t span_u32(struct span span, size_t index);
uint32_t span_be32(struct span span);
uint64_t span_be64(struct span span);
uint8_t span_u8(struct span span);
/* Scratch, and "" if absent. */
const char *span_string(struct span span);
uint16_t span_u16(struct span span);
/* Both give a cell, which is "-" unless the length is that of such an address. */
const char *span_address(struct span span);
const char *span_mac(struct span span);

/* A request whose fixed part is a copy of @header. Valid until the next. */
struct nlmsghdr *netlink_request(int type, int flags, const void *header,
				 size_t size);

/*
 * Sends @request in the current namespace, and gives @take each answer's
 * payload. An interrupted dump starts again, without the rows that it had added
 * to @table. Returns 0 or an errno.
 */
int netlink_ask(int bus, const struct nlmsghdr *request, struct table *table,
		void (*take)(struct span payload, void *context),
		void *context);
/* The same, but it stops with E2BIG once it has passed on @limit answers. */
int netlink_ask_some(int bus, const struct nlmsghdr *request, size_t limit,
		     struct table *table,
		     void (*take)(struct span payload, void *context),
		     void *context);
/* One try, on a socket that the caller keeps open for many questions. */
int netlink_exchange(struct mnl_socket *socket, const struct nlmsghdr *request,
		     void (*take)(struct span payload, void *context), void *context);

/* Whether the module is loaded or built in, so that to ask it loads nothing. */
bool kernel_has(const char *module);

#endif
