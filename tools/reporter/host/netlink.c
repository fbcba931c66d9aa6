// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host/netlink.h"
#include "model/address.h"
#include "model/file.h"

#define DUMP_TRIES	5
#define MORE_TO_COME	(-1)

struct span span_skip(struct span span, size_t len)
{
	len = MNL_ALIGN(len);
	if (len >= span.len)
		return (struct span){};
	return (struct span){ span.data + len, span.len - len };
}

bool span_next(struct span *list, unsigned int *type, struct span *value)
{
	const struct nlattr *attr = (const void *)list->data;

	if (!attr || !mnl_attr_ok(attr, list->len))
		return false;
	*type = attr->nla_type & NLA_TYPE_MASK;
	*value = (struct span){ list->data + MNL_ATTR_HDRLEN, attr->nla_len - MNL_ATTR_HDRLEN };
	*list = span_skip(*list, attr->nla_len);
	return true;
}

struct span span_attr(struct span list, unsigned int type)
{
	unsigned int found;
	struct span value;

	while (span_next(&list, &found, &value))
		if (found == type)
			return value;
	return (struct span){};
}

void span_copy(struct span span, void *to, size_t size)
{
	memset(to, 0, size);
	if (span.len)
		memcpy(to, span.data, MIN(size, span.len));
}

uint32_t span_u32(struct span span, size_t index)
{
	uint32_t value;

	span_copy(span_skip(span, index * sizeof(value)), &value, sizeof(value));
	return value;
}

uint32_t span_be32(struct span span)
{
	return be32toh(span_u32(span, 0));
}

uint64_t span_be64(struct span span)
{
	uint64_t value;

	span_copy(span, &value, sizeof(value));
	return be64toh(value);
}

uint8_t span_u8(struct span span)
{
	return span.len ? *span.data : 0;
}

const char *span_string(struct span span)
{
	return span.len ? strf("%.*s", (int)span.len, span.data) : "";
}

uint16_t span_u16(struct span span)
{
	uint16_t value;

	span_copy(span, &value, sizeof(value));
	return value;
}

const char *span_address(struct span span)
{
	return address_text(span.data, span.len);
}

const char *span_mac(struct span span)
{
	const uint8_t *mac = (const void *)span.data;

	if (span.len != 6)
		return "-";
	return strf("%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2],
		    mac[3], mac[4], mac[5]);
}

struct nlmsghdr *netlink_request(int type, int flags, const void *header,
				 size_t size)
{
	static uint32_t buffer[256];
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	memcpy(mnl_nlmsg_put_extra_header(request, size), header, size);
	return request;
}

/* Who gets the answers, and how many more there is room for. */
struct receiver {
	void (*take)(struct span payload, void *context);
	void *context;
	size_t room;
	bool awaits_ack;
};

/* Unlike mnl_cb_run(), this heeds the error that can end a dump. */
static int take_batch(const struct nlmsghdr *message, int len,
		      struct receiver *receiver)
{
	int result = MORE_TO_COME;

	for (; result == MORE_TO_COME && mnl_nlmsg_ok(message, len);
	     message = mnl_nlmsg_next(message, &len)) {
		struct span payload = {
			mnl_nlmsg_get_payload(message),
			mnl_nlmsg_get_payload_len(message),
		};

		if (message->nlmsg_flags & NLM_F_DUMP_INTR) {
			result = EINTR;
		} else if (message->nlmsg_type == NLMSG_DONE ||
			   message->nlmsg_type == NLMSG_ERROR) {
			result = -(int)span_u32(payload, 0);
		} else if (!receiver->room--) {
			result = E2BIG;
		} else {
			receiver->take(payload, receiver->context);
			if (!(message->nlmsg_flags & NLM_F_MULTI) && !receiver->awaits_ack)
				result = 0;
		}
	}
	return result;
}

static int exchange(struct mnl_socket *socket, const struct nlmsghdr *request,
		    struct receiver receiver)
{
	static uint64_t buffer[8192];
	int result = MORE_TO_COME;

	receiver.awaits_ack = request->nlmsg_flags & NLM_F_ACK;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return errno;
	while (result == MORE_TO_COME) {
		int len = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));

		result = len < 0 ? errno : take_batch((void *)buffer, len, &receiver);
	}
	return result;
}

int netlink_exchange(struct mnl_socket *socket, const struct nlmsghdr *request,
		     void (*take)(struct span payload, void *context), void *context)
{
	return exchange(socket, request, (struct receiver){ take, context, SIZE_MAX });
}

static int ask_once(int bus, const struct nlmsghdr *request,
		    struct receiver receiver)
{
	struct mnl_socket *socket = mnl_socket_open(bus);
	int result;

	if (!socket)
		return errno;
	result = exchange(socket, request, receiver);
	mnl_socket_close(socket);
	return result;
}

int netlink_ask_some(int bus, const struct nlmsghdr *request, size_t limit,
		     struct table *table,
		     void (*take)(struct span payload, void *context),
		     void *context)
{
	size_t nr_rows = table->nr_rows;
	int result = EINTR;

	for (int i = 0; i < DUMP_TRIES && result == EINTR; i++) {
		table->nr_rows = nr_rows;
		result = ask_once(bus, request, (struct receiver){ take, context, limit });
	}
	return result;
}

int netlink_ask(int bus, const struct nlmsghdr *request, struct table *table,
		void (*take)(struct span payload, void *context), void *context)
{
	return netlink_ask_some(bus, request, SIZE_MAX, table, take, context);
}

/* A kernel without /proc/modules cannot load any, so it is safe to ask. */
bool kernel_has(const char *module)
{
	struct utsname host = {};
	const char *built_in;

	if (!access(strf("/sys/module/%s", module), F_OK) ||
	    access("/proc/modules", F_OK))
		return true;
	uname(&host);
	built_in = file_read_value(strf("/lib/modules/%s/modules.builtin",
					host.release));
	return built_in && strstr(built_in, strf("/%s.ko", module));
}
