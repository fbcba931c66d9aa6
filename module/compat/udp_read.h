/* SPDX-License-Identifier: GPL-2.0 */
/* Seeing UDP reads on kernels where no tracepoint carries most of them. */
#ifndef NDM_COMPAT_UDP_READ_H
#define NDM_COMPAT_UDP_READ_H

#include <linux/skbuff.h>

#include "compat/features.h"

#define NDM_UDP_READ_FUNCTION "skb_consume_udp"

static inline bool ndm_udp_read_needs_kprobe(void)
{
	return __is_defined(NDM_HAVE_SILENT_UDP_READ);
}

int ndm_udp_read_attach(void (*on_read)(const struct sk_buff *skb));
void ndm_udp_read_detach(void);

#endif
