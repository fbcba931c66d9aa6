/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numeric module parameters, which refuse a bad value with a clear message.
 *
 * The kernel can call a setter before the module's init and after its exit.
 * Then the value is only stored. The kernel's lock for our parameters guards
 * everything here.
 */
#ifndef NDM_PARAM_H
#define NDM_PARAM_H

#include <linux/moduleparam.h>

/**
 * struct ndm_param - a numeric parameter, for module_param_cb()
 * @value: where it is kept, or NULL for a command
 * @min: its least value
 * @max: its greatest value; 1 makes it a switch, which also takes words
 * @automatic: 0 is allowed too, and leaves the choice to the module or means none
 * @apply: optional; puts a new value in force while the sources run
 */
struct ndm_param {
	unsigned int *value;
	unsigned int min;
	unsigned int max;
	bool automatic;
	int (*apply)(unsigned int value);
};

extern const struct kernel_param_ops ndm_param_ops;
/* The sources have started, so a setter must put its value in force. */
extern bool ndm_params_live;

int ndm_param_load_only(unsigned int value);

#endif
