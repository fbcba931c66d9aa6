/* SPDX-License-Identifier: GPL-2.0 */
/* The services of Kubernetes, from the rules that kube-proxy keeps. */
#ifndef HOST_FIREWALL_SERVICES_H
#define HOST_FIREWALL_SERVICES_H

#include "host/firewall/ruleset.h"
#include "host/visit.h"

/* Fills "services" for the visit's namespace, unless that has been done. */
void record_services(struct visit *visit, struct ruleset *ruleset);
/* Reads the host's rules for that purpose, if it has pods and no reader did. */
void find_services(struct snapshot *snapshot);

#endif
