// SPDX-License-Identifier: GPL-2.0
/* The input is a value of the match parameter. */
#include <stdio.h>

#include "drops/filter.h"
#include "fuzz.h"

static int parse(struct ndm_filter *filter, const char *given)
{
	struct ndm_filter_error error;
	char *text = strdup(given);
	int err = ndm_filter_parse(filter, text, &error);

	if (err)
		assert(err == -EINVAL && *error.problem && *error.term &&
		       strstr(given, error.term));
	free(text);
	return err;
}

/* Commas, capitals and a CRLF change nothing, but for a device's name. */
static void check_retyped(const char *given, int err, struct ndm_filter filter)
{
	struct ndm_filter other;
	char *text;

	assert(asprintf(&text, " %s\r\n", given) > 0);
	for (char *at = text; *at; at++)
		*at = *at == ' ' ? ',' : toupper(*at);
	assert(parse(&other, text) == err);
	filter.values[NDM_TERM_DEV] = other.values[NDM_TERM_DEV];
	assert(err || !memcmp(&filter, &other, sizeof(filter)));
	free(text);
}

/* A prefix allows an address just if they differ past its length alone. */
static void check_prefix(const struct ndm_prefix *prefix)
{
	struct ndm_filter filter = { .terms = BIT(NDM_TERM_SRC) };
	int bits = prefix->family == NDM_FLOW_IPV4 ? 32 : 128;

	assert(prefix->bits <= bits);
	filter.values[NDM_TERM_SRC].prefix = *prefix;
	for (int bit = 0; bit < bits; bit++) {
		struct ndm_flow flow = { .has = prefix->family };

		memcpy(flow.src, prefix->bytes, sizeof(flow.src));
		flow.src[bit / 8] ^= 0x80 >> bit % 8;
		assert(ndm_filter_allows(&filter, &flow, "", 0) ==
		       (bit >= prefix->bits));
	}
}

static void check_filter(const struct ndm_filter *filter)
{
	unsigned int of_place = BIT(NDM_TERM_DEV) | BIT(NDM_TERM_NETNS);
	struct ndm_flow unknown = {};

	for (int term = NDM_TERM_ADDR; term <= NDM_TERM_DST; term++)
		if (filter->terms & BIT(term))
			check_prefix(&filter->values[term].prefix);
	assert(ndm_filter_allows(filter, &unknown,
				 filter->values[NDM_TERM_DEV].name,
				 filter->values[NDM_TERM_NETNS].number) ==
	       !(filter->terms & ~of_place));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *given = strndup((const char *)data, size);
	struct ndm_filter filter;
	int err = parse(&filter, given);

	check_retyped(given, err, filter);
	if (!err)
		check_filter(&filter);
	free(given);
	return 0;
}
