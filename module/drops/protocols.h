/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_PROTOCOLS_H
#define NDM_DROPS_PROTOCOLS_H

#include <linux/types.h>

const char *ndm_proto_name(u32 proto);
const char *ndm_l4_name(u32 l4);
int ndm_l4_number(const char *name);

#endif
