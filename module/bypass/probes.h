/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_BYPASS_PROBES_H
#define NDM_BYPASS_PROBES_H

#include "core/probe.h"

extern struct ndm_probe ndm_bypass_probes[];

#endif
