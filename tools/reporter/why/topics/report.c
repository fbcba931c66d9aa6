// SPDX-License-Identifier: GPL-2.0
/* What kind of report this is, and what it has found so far. */
#include "why/topic.h"

static const char *fact_interval(const struct suspect *suspect)
{
	return yes_if(suspect->evidence->snapshot->is_difference);
}

static const char *fact_filtered(const struct suspect *suspect)
{
	return snapshot_value(suspect->evidence->snapshot, "host", "filter");
}

static const char *fact_faults(const struct suspect *suspect)
{
	return number_cell(suspect->evidence->nr_faults);
}

static const char *fact_explained(const struct suspect *suspect)
{
	return yes_if(suspect->explained);
}

static const struct fact facts[] = {
	{ "interval", fact_interval },
	{ "filtered", fact_filtered },
	{ "faults", fact_faults },
	{ "explained", fact_explained },
	{}
};

const struct topic report_topic = { facts };
