// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "core/collector.h"
#include "core/param.h"
#include "core/summary.h"
#include "sources.h"

#define ADDRESS_OF(name) &ndm_##name##_source,

const struct ndm_source *const ndm_sources[] = { NDM_SOURCES(ADDRESS_OF) NULL };

/* Hand every source's components to the collector, which also removes them. */
int ndm_sources_add(void)
{
	int i, err = 0;

	for (i = 0; ndm_sources[i] && !err; i++) {
		ndm_probes_find(ndm_sources[i]->probes);
		err = ndm_collector_add(ndm_sources[i]->components);
	}
	return err;
}

static void stop_first(int count)
{
	while (count--)
		if (ndm_sources[count]->stop)
			ndm_sources[count]->stop();
}

int ndm_sources_start(void)
{
	int i, err = 0;

	kernel_param_lock(THIS_MODULE);
	for (i = 0; ndm_sources[i]; i++) {
		err = ndm_sources[i]->start ? ndm_sources[i]->start() : 0;
		if (err) {
			stop_first(i);
			break;
		}
	}
	ndm_params_live = !err;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

/* When this returns, no probe is running. */
void ndm_sources_stop(void)
{
	kernel_param_lock(THIS_MODULE);
	ndm_params_live = false;
	stop_first(ARRAY_SIZE(ndm_sources) - 1);
	kernel_param_unlock(THIS_MODULE);
}

static void list_probes(struct ndm_text *text, const char *key, bool attached)
{
	size_t empty;
	int i;

	ndm_text_add(text, "%s:", key);
	empty = text->len;
	for (i = 0; ndm_sources[i]; i++)
		ndm_probes_list(ndm_sources[i]->probes, attached, text);
	ndm_text_add(text, "%s\n", text->len == empty ? " -" : "");
}

void ndm_sources_status(struct ndm_text *text)
{
	list_probes(text, "probes_attached", true);
	list_probes(text, "probes_missing", false);
}

/* Write the summary file, under the collector's lock. */
void ndm_sources_summary(struct ndm_text *text)
{
	int i;

	ndm_summary_age(text, ndm_collector_epoch_seconds());
	ndm_text_add(text, "since the module was loaded or reset\n");
	for (i = 0; ndm_sources[i]; i++)
		if (ndm_sources[i]->summarize)
			ndm_sources[i]->summarize(text);
	ndm_text_add(text, "\nFor the causes, run: netdropmon why\n");
}
