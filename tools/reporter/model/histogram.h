/* SPDX-License-Identifier: GPL-2.0 */
/* The table "histograms", seen as a run of buckets for each stage and device. */
#ifndef MODEL_HISTOGRAM_H
#define MODEL_HISTOGRAM_H

#include "model/snapshot.h"

/* In the order in which a packet meets them. */
#define STAGES \
	"rx_irq rx_softirq rx_poll rx_backlog rx_socket tx_qdisc tx_device"

/* What a row of "latency" shares with its buckets. */
#define HISTOGRAM_KEY "STAGE DEVID NETNS DEV"

/* The history's edge that is nearest to 10 ms. */
#define LONG_WAIT_POWER	23
#define LONG_WAIT_WORDS	"8ms"

/* Sorts @histograms, and makes @index map each key to its lowest bucket. */
void histogram_index(struct table *histograms, struct map *index);
/* Points @buckets at those of a row of "latency", and returns their number. */
size_t histogram_buckets(const struct table *histograms,
			 const struct map *index, const struct row *latency,
			 struct row ***buckets);
/* Adds the buckets of a row of "history_waits" to @histograms. */
void histogram_unpack(struct table *histograms, const struct row *waits);
/* The packets of such a row that waited for LONG_WAIT_WORDS or more. */
uint64_t histogram_long_waits(const struct row *waits);
/* Fills "latency" afresh from "histograms", as the module does. */
void histogram_summarise(struct snapshot *snapshot);

#endif
