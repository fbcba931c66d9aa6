// SPDX-License-Identifier: GPL-2.0
#include "core/component.h"
#include "core/counter.h"
#include "core/cpu_table.h"

/**
 * ndm_component_init() - set up a component, its counters and its per-CPU table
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
	if (component->cpu_table)
		err = ndm_cpu_table_init(component->cpu_table, on_crowded);
	if (err)
		goto exit_component;
	return 0;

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
	if (component->exit)
		component->exit();
	ndm_counters_destroy(component->counters);
}
