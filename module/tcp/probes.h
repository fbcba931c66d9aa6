/* SPDX-License-Identifier: GPL-2.0 */
/* The probes on TCP's tracepoints. */
#ifndef NDM_TCP_PROBES_H
#define NDM_TCP_PROBES_H

#include "core/component.h"
#include "core/probe.h"

extern struct ndm_component ndm_tcp_probes_component;
extern struct ndm_probe ndm_tcp_probes[];

#endif
