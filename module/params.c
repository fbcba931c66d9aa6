// SPDX-License-Identifier: GPL-2.0
/*
 * The parameters. A setter can run before init and after exit, when it only
 * stores the value. The kernel's lock for parameters guards all that is here.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "core/collector.h"
#include "drops/detail.h"
#include "latency/histogram.h"
#include "latency/recorder.h"
#include "parts.h"
#include "probes.h"

#define MAX_NUMBER_LEN	64
#define MAX_LOGGED	64

/**
 * struct number - a numeric parameter
 * @value: where it is kept, or NULL for a command
 * @min: its least value
 * @max: its greatest; 1 makes it a switch, which also takes words
 * @automatic: 0 is allowed too, and leaves the choice to the module
 * @apply: optional; puts a value in force while the module runs
 */
struct number {
	unsigned int *value;
	unsigned int min;
	unsigned int max;
	bool automatic;
	int (*apply)(unsigned int value);
};

static bool running;
static unsigned int latency = 1;
static unsigned int snaplen;
static char match_text[NDM_FILTER_MAX_LEN + 1];
static struct ndm_filter match;

/* kstrtobool() looks at one letter, and would take "10" or "none". */
static int parse_switch(const char *text, unsigned int *value)
{
	static const char *const words[] = {
		"0", "1", "n", "y", "no", "yes", "off", "on", "false", "true",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*value = i % 2;
			return 0;
		}
	}
	return -EINVAL;
}

static bool parse_number(const struct number *number, const char *text,
			 unsigned int *value)
{
	if (number->max == 1)
		return !parse_switch(text, value);
	return !kstrtouint(text, 10, value) && *value <= number->max &&
	       (*value >= number->min || (number->automatic && !*value));
}

static int set_number(const char *given, const struct kernel_param *param)
{
	const struct number *number = param->arg;
	char copy[MAX_NUMBER_LEN], *text;
	unsigned int value;
	bool fits;
	int err;

	fits = strscpy(copy, given, sizeof(copy)) >= 0;
	text = strim(copy);
	if (!fits || !parse_number(number, text, &value)) {
		pr_err("%s: \"%*pE\" is not %sa number from %u to %u\n",
		       param->name, (int)strlen(text), text,
		       number->automatic ? "0 or " : "", number->min,
		       number->max);
		return -EINVAL;
	}

	err = running && number->apply ? number->apply(value) : 0;
	if (!err && number->value)
		WRITE_ONCE(*number->value, value);
	return err;
}

static int get_number(char *buffer, const struct kernel_param *param)
{
	const struct number *number = param->arg;

	return sprintf(buffer, "%u\n", number->value ? *number->value : 0);
}

static const struct kernel_param_ops number_ops = {
	.set = set_number,
	.get = get_number,
};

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
	if (running)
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

static int refuse_change(unsigned int value)
{
	return -EPERM;
}

static int apply_latency(unsigned int value)
{
	return ndm_probes_set_latency(value);
}

static int apply_snaplen(unsigned int value)
{
	int err;

	ndm_collector_lock();
	err = ndm_packets_resize(value);
	ndm_collector_unlock();
	return err;
}

static int apply_reset(unsigned int value)
{
	if (value)
		ndm_collector_reset();
	return 0;
}

static struct number entries_number = {
	.value = &ndm_entries,
	.min = NDM_ENTRIES_MIN,
	.max = NDM_ENTRIES_MAX,
	.apply = refuse_change,
};

module_param_cb(entries, &number_ops, &entries_number, 0444);
MODULE_PARM_DESC(entries, "drop rows per CPU, 16 to 65536 (default 2048)");

static struct number latency_entries_number = {
	.value = &ndm_latency_entries,
	.min = NDM_LATENCY_ENTRIES_MIN,
	.max = NDM_LATENCY_ENTRIES_MAX,
	.automatic = true,
	.apply = refuse_change,
};

module_param_cb(latency_entries, &number_ops, &latency_entries_number, 0444);
MODULE_PARM_DESC(latency_entries,
		 "histogram rows, 1024 to 4194304 (default 0: by CPU count)");

static struct number sample_number = {
	.value = &ndm_sample,
	.max = NDM_SAMPLE_MAX,
};

module_param_cb(sample, &number_ops, &sample_number, 0644);
MODULE_PARM_DESC(sample, "measure one packet in N (default 0: adapt)");

static struct number latency_number = {
	.value = &latency,
	.max = 1,
	.apply = apply_latency,
};

module_param_cb(latency, &number_ops, &latency_number, 0644);
MODULE_PARM_DESC(latency, "probe delivered packets too (default 1)");

static struct number slow_us_number = {
	.value = &ndm_slow_us,
	.max = NDM_SLOW_US_MAX,
};

module_param_cb(slow_us, &number_ops, &slow_us_number, 0644);
MODULE_PARM_DESC(slow_us,
		 "microseconds from which the timeline keeps a chain (default 1000)");

static struct number snaplen_number = {
	.value = &snaplen,
	.max = NDM_SNAPLEN_MAX,
	.apply = apply_snaplen,
};

module_param_cb(snaplen, &number_ops, &snaplen_number, 0644);
MODULE_PARM_DESC(snaplen, "bytes kept of dropped packets, up to 2048 (default 0)");

static struct number reset_number = {
	.max = 1,
	.apply = apply_reset,
};

module_param_cb(reset, &number_ops, &reset_number, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero everything");

module_param_cb(match, &match_ops, NULL, 0644);
MODULE_PARM_DESC(match,
		 "sample only such drops, as \"dev=eth0 addr=192.0.2.0/24 port=443\"");

static void params_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	running = false;
	ndm_probes_stop();
	kernel_param_unlock(THIS_MODULE);
}

/* The probes start here, so that the first drop meets the filter it was given. */
static int params_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	ndm_match_set(&match);
	err = apply_snaplen(snaplen) ?: ndm_probes_start(latency);
	running = !err;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

const struct ndm_part ndm_params_part = {
	.init = params_init,
	.exit = params_exit,
};
