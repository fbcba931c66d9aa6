/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the bytes of a packet in an skb that is being freed. Any context. */
#ifndef NDM_DROPS_FRAME_H
#define NDM_DROPS_FRAME_H

#include <linux/skbuff.h>

#include "drops/headers.h"

/**
 * struct ndm_frame - where a packet lies
 * @payload: where the bytes of skb->protocol start, from skb->data
 * @has_ethernet: an Ethernet header is just before them
 */
struct ndm_frame {
	int payload;
	bool has_ethernet;
};

bool ndm_has_ethernet(const struct sk_buff *skb);
bool ndm_find_frame(const struct sk_buff *skb, struct ndm_frame *frame);
u32 ndm_copy_bytes(const struct sk_buff *skb, int offset, void *to, u32 most);
bool ndm_read_headers(const struct sk_buff *skb, struct ndm_frame *frame,
		      struct ndm_headers *headers);

#endif
