// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/param.h"

#define MAX_NUMBER_LEN 64

bool ndm_params_live;

/* kstrtobool() looks only at the first letter, so it would take "10" or "none". */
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

static bool parse_number(const struct ndm_param *number, const char *text,
			 unsigned int *value)
{
	if (number->max == 1)
		return !parse_switch(text, value);
	return !kstrtouint(text, 10, value) && *value <= number->max &&
	       (*value >= number->min || (number->automatic && !*value));
}

static int set_number(const char *given, const struct kernel_param *param)
{
	const struct ndm_param *number = param->arg;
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

	err = ndm_params_live && number->apply ? number->apply(value) : 0;
	if (!err && number->value)
		WRITE_ONCE(*number->value, value);
	return err;
}

static int get_number(char *buffer, const struct kernel_param *param)
{
	const struct ndm_param *number = param->arg;

	return sprintf(buffer, "%u\n", number->value ? *number->value : 0);
}

const struct kernel_param_ops ndm_param_ops = {
	.set = set_number,
	.get = get_number,
};

/* The apply function of a parameter that can be given only at load. */
int ndm_param_load_only(unsigned int value)
{
	return -EPERM;
}
