/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_LATENCY_PROBES_H
#define NDM_LATENCY_PROBES_H

#include "core/probe.h"

extern struct ndm_probe ndm_latency_probes[];

int ndm_latency_switch(unsigned int on);

#endif
