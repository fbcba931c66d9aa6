/* SPDX-License-Identifier: GPL-2.0 */
/* The language of the match parameter. */
#ifndef NDM_DROPS_FILTER_H
#define NDM_DROPS_FILTER_H

#include <linux/if.h>

#include "drops/headers.h"

#define NDM_FILTER_MAX_LEN 255

enum ndm_term {
	NDM_TERM_DEV,
	NDM_TERM_NETNS,
	NDM_TERM_PROTO,
	NDM_TERM_ADDR,
	NDM_TERM_SRC,
	NDM_TERM_DST,
	NDM_TERM_PORT,
	NDM_TERM_SPORT,
	NDM_TERM_DPORT,
	NDM_TERMS
};

struct ndm_prefix {
	u8 bytes[16];
	u8 bits;
	u8 family;	/* NDM_FLOW_IPV4 or NDM_FLOW_IPV6 */
};

struct ndm_filter {
	unsigned int terms;	/* a bit for each that was given */
	union ndm_value {
		char name[IFNAMSIZ];
		struct ndm_prefix prefix;
		u32 number;
	} values[NDM_TERMS];
};

struct ndm_filter_error {
	const char *term;
	const char *problem;
};

int ndm_filter_parse(struct ndm_filter *filter, char *text,
		     struct ndm_filter_error *error);
bool ndm_filter_allows(const struct ndm_filter *filter,
		       const struct ndm_flow *flow, const char *dev, u32 netns);

#endif
