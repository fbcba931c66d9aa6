// SPDX-License-Identifier: GPL-2.0
#include "core/component.h"
#include "core/counter.h"
#include "core/cpu_log.h"
#include "core/history.h"

/**
 * ndm_component_init() - set up a component with its counters, table and history
 * @component: the component
 * @on_crowded: what a probe calls when the per-CPU table needs draining
 *
 * Return: 0, or an error with nothing left behind.
 */
int ndm_component_init(struct ndm_component *component,
		       void (*on_crowded)(void))
{
	int err;

	err = ndm_counters_init(component->counters);
	if (err)
		return err;
	err = component->init ? component->init() : 0;
	if (err)
		goto destroy_counters;
	err = component->history ? ndm_history_attach(component->history) : 0;
	if (err)
		goto exit_component;
	if (component->cpu_table)
		err = ndm_cpu_table_init(component->cpu_table, on_crowded);
	else if (component->cpu_log)
		err = ndm_cpu_log_init(component->cpu_log, on_crowded);
	if (err)
		goto detach_history;
	return 0;

detach_history:
	if (component->history)
		ndm_history_detach(component->history);
exit_component:
	if (component->exit)
		component->exit();
destroy_counters:
	ndm_counters_destroy(component->counters);
	return err;
}

void ndm_component_exit(struct ndm_component *component)
{
	if (component->cpu_table)
		ndm_cpu_table_destroy(component->cpu_table);
	else if (component->cpu_log)
		ndm_cpu_log_destroy(component->cpu_log);
	if (component->history)
		ndm_history_detach(component->history);
	if (component->exit)
		component->exit();
	ndm_counters_destroy(component->counters);
}
