/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_PATH_MTU_H
#define NDM_DROPS_PATH_MTU_H

#include <linux/tcp.h>

#include "drops/pkt.h"

extern struct ndm_component ndm_path_mtu_component;

bool ndm_is_first_try(const struct ndm_pkt *pkt, const struct tcphdr *tcp);

#endif
