// SPDX-License-Identifier: GPL-2.0
/* netdropmon: where packets were dropped, and where they waited. */
#include <linux/module.h>

#include "core/collector.h"
#include "core/device_events.h"
#include "core/devices.h"
#include "core/glance.h"
#include "core/history.h"
#include "core/registry.h"
#include "core/sampler.h"
#include "core/symbols.h"
#include "debugfs.h"
#include "sources.h"

/* What every source may use. */
static struct ndm_component *const core[] = {
	&ndm_sampler_component,
	&ndm_symbols_component,
	&ndm_registry_component,
	&ndm_history_component,
	&ndm_glance_component,
	&ndm_device_events_component,
	&ndm_devices_component,
	NULL
};

static int __init netdropmon_init(void)
{
	int err;

	err = ndm_collector_add(core) ?: ndm_sources_add();
	if (err)
		goto remove_components;
	err = ndm_collector_start();
	if (err)
		goto remove_components;
	err = ndm_sources_start();
	if (err)
		goto stop_collector;
	err = ndm_debugfs_init();
	if (err)
		goto stop_sources;
	return 0;

stop_sources:
	ndm_sources_stop();
stop_collector:
	ndm_collector_stop();
remove_components:
	ndm_collector_remove_all();
	return err;
}
module_init(netdropmon_init);

static void __exit netdropmon_exit(void)
{
	ndm_debugfs_exit();
	ndm_sources_stop();
	ndm_collector_stop();
	ndm_collector_remove_all();
}
module_exit(netdropmon_exit);

MODULE_DESCRIPTION("Where packets were dropped, and where they waited");
MODULE_LICENSE("GPL");
MODULE_VERSION(NDM_VERSION);
