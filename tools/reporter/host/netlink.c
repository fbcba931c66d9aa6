// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/param.h>

#include "host/netlink.h"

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
	*type = mnl_attr_get_type(attr);
	value->data = mnl_attr_get_payload(attr);
	value->len = mnl_attr_get_payload_len(attr);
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

uint8_t span_u8(struct span span)
{
	return span.len ? *span.data : 0;
}

const char *span_string(struct span span)
{
	return span.len ? strf("%.*s", (int)span.len, span.data) : "";
}

struct nlmsghdr *netlink_request(int type, int flags, const void *header,
				 size_t size)
{
	static uint32_t buffer[64];
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	memcpy(mnl_nlmsg_put_extra_header(request, size), header, size);
	return request;
}

/* Unlike mnl_cb_run(), this heeds the error that can end a dump. */
static int take_batch(const struct nlmsghdr *message, int len,
		      void (*take)(struct span, void *), void *context)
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
		} else {
			take(payload, context);
			if (!(message->nlmsg_flags & NLM_F_MULTI))
				result = 0;
		}
	}
	return result;
}

static int ask_once(int bus, const struct nlmsghdr *request,
		    void (*take)(struct span, void *), void *context)
{
	struct mnl_socket *socket = mnl_socket_open(bus);
	static uint64_t buffer[8192];
	int result = MORE_TO_COME;

	if (!socket)
		return errno;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		result = errno;
	while (result == MORE_TO_COME) {
		int len = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));

		result = len < 0 ? errno :
			 take_batch((void *)buffer, len, take, context);
	}
	mnl_socket_close(socket);
	return result;
}

int netlink_ask(int bus, const struct nlmsghdr *request, struct table *table,
		void (*take)(struct span payload, void *context), void *context)
{
	size_t nr_rows = table->nr_rows;
	int result = EINTR;

	for (int i = 0; i < DUMP_TRIES && result == EINTR; i++) {
		table->nr_rows = nr_rows;
		result = ask_once(bus, request, take, context);
	}
	return result;
}
