// SPDX-License-Identifier: GPL-2.0
/* The parameters that concern every source. Each source declares its own. */
#include "core/collector.h"
#include "core/history.h"
#include "core/param.h"
#include "core/sampler.h"

static struct ndm_param sample_param = {
	.value = &ndm_sample,
	.max = NDM_SAMPLE_MAX,
};

module_param_cb(sample, &ndm_param_ops, &sample_param, 0644);
MODULE_PARM_DESC(sample, "measure one packet in N (default 0: adapt)");

static struct ndm_param history_param = {
	.value = &ndm_history_kib,
	.min = NDM_HISTORY_KIB_MIN,
	.max = NDM_HISTORY_KIB_MAX,
	.automatic = true,
	.apply = ndm_param_load_only,
};

module_param_cb(history, &ndm_param_ops, &history_param, 0444);
MODULE_PARM_DESC(history, "KiB for past steps, 256 to 8192, or 0 for none (default 1240)");

static int apply_reset(unsigned int value)
{
	if (value)
		ndm_collector_reset();
	return 0;
}

static struct ndm_param reset_param = {
	.max = 1,
	.apply = apply_reset,
};

module_param_cb(reset, &ndm_param_ops, &reset_param, 0644);
MODULE_PARM_DESC(reset, "write 1 to zero everything");
