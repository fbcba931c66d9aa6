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

/* Sorts @histograms, and makes @index map each key to its lowest bucket. */
void histogram_index(struct table *histograms, struct map *index);
/* Points @buckets at those of a row of "latency", and returns their number. */
size_t histogram_buckets(const struct table *histograms,
			 const struct map *index, const struct row *latency,
			 struct row ***buckets);
/* Fills "latency" afresh from "histograms", as the module does. */
void histogram_summarise(struct snapshot *snapshot);

#endif
