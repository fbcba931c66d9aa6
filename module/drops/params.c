// SPDX-License-Identifier: GPL-2.0
/* The parameters entries, snaplen and match. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/string.h>

#include "core/collector.h"
#include "core/param.h"
#include "drops/detail.h"
#include "drops/match.h"
#include "drops/params.h"
#include "drops/rows.h"

/* The most of a bad term that goes into the kernel's log. */
#define MAX_LOGGED 64

/* The kernel's lock for our parameters guards these. */
static unsigned int snaplen;
static char match_text[NDM_FILTER_MAX_LEN + 1];
static struct ndm_filter match;

static struct ndm_param entries_param = {
	.value = &ndm_entries,
	.min = NDM_ENTRIES_MIN,
	.max = NDM_ENTRIES_MAX,
	.apply = ndm_param_load_only,
};

module_param_cb(entries, &ndm_param_ops, &entries_param, 0444);
MODULE_PARM_DESC(entries, "drop rows per CPU, 16 to 65536 (default 2048)");

static int apply_snaplen(unsigned int value)
{
	int err;

	ndm_collector_lock();
	err = ndm_packets_resize(value);
	ndm_collector_unlock();
	return err;
}

static struct ndm_param snaplen_param = {
	.value = &snaplen,
	.max = NDM_SNAPLEN_MAX,
	.apply = apply_snaplen,
};

module_param_cb(snaplen, &ndm_param_ops, &snaplen_param, 0644);
MODULE_PARM_DESC(snaplen, "bytes kept of dropped packets, up to 2048 (default 0)");

static int set_match(const char *given, const struct kernel_param *param)
{
	char text[sizeof(match_text) + sizeof("\r\n")], *trimmed;
	struct ndm_filter_error error;
	struct ndm_filter filter;
	size_t len;
	bool fits;

	given = skip_spaces(given);
	fits = strscpy(text, given, sizeof(text)) >= 0;
	trimmed = strim(text);
	len = strlen(trimmed);
	if (!fits || len > NDM_FILTER_MAX_LEN) {
		pr_err("match: longer than %d bytes\n", NDM_FILTER_MAX_LEN);
		return -EINVAL;
	}
	if (ndm_filter_parse(&filter, trimmed, &error)) {
		pr_err("match: bad term \"%*pE\": %s\n",
		       (int)strnlen(error.term, MAX_LOGGED), error.term,
		       error.problem);
		return -EINVAL;
	}

	strscpy(match_text, given, len + 1);
	match = filter;
	if (ndm_params_live)
		ndm_match_set(&match);
	return 0;
}

static int get_match(char *buffer, const struct kernel_param *param)
{
	return sprintf(buffer, "%s\n", match_text);
}

static const struct kernel_param_ops match_ops = {
	.set = set_match,
	.get = get_match,
};

module_param_cb(match, &match_ops, NULL, 0644);
MODULE_PARM_DESC(match,
		 "sample only such drops, as \"dev=eth0 addr=192.0.2.0/24 port=443\"");

/* Put the values that were given at load in force. */
int ndm_drop_params_apply(void)
{
	ndm_match_set(&match);
	return apply_snaplen(snaplen);
}
