/* SPDX-License-Identifier: GPL-2.0 */
/* A drop as a probe knows it, before anything is named or classed. */
#ifndef NDM_DROPS_KEY_H
#define NDM_DROPS_KEY_H

#include <linux/bits.h>
#include <linux/types.h>

/* What tells a drop from a harmless free where the reason cannot. */
#define NDM_TRAIT_OTHERHOST	BIT(0)	/* sent to another MAC address */
#define NDM_TRAIT_MULTICAST	BIT(1)	/* or broadcast */
#define NDM_TRAIT_VERIFIED	BIT(2)	/* its checksum was found good */
#define NDM_TRAIT_TCP_CLOSING	BIT(3)	/* for a connection that is over */
#define NDM_TRAIT_TCP_SYN	BIT(4)
#define NDM_TRAIT_TCP_EMPTY	BIT(5)	/* a bare ACK or a keepalive */
#define NDM_TRAIT_TCP_END	BIT(6)	/* a FIN or a reset */
#define NDM_TRAIT_NO_PROTO	BIT(7)	/* and no device either */
#define NDM_TRAIT_MAYBE_SENT	BIT(8)	/* its driver frees what it sent so */

/* Beyond any ethertype: several, folded together. */
#define NDM_PROTO_MANY		0x10000U

#define NDM_DROP_KEY_WORDS	3

struct ndm_drop_key {
	u64 words[NDM_DROP_KEY_WORDS];
};

/* @proto is skb->protocol as it is, or NDM_PROTO_MANY. */
static __always_inline u64 ndm_key_kind(u32 proto, u32 traits)
{
	return (u64)traits << 32 | proto;
}

static __always_inline struct ndm_drop_key
ndm_drop_key(unsigned long location, u32 reason, u32 iface, u32 proto,
	     u32 traits)
{
	return (struct ndm_drop_key){ {
		(u64)iface << 32 | reason, location, ndm_key_kind(proto, traits)
	} };
}

static inline u32 ndm_key_iface(const struct ndm_drop_key *key)
{
	return key->words[0] >> 32;
}

static inline u32 ndm_key_reason(const struct ndm_drop_key *key)
{
	return key->words[0];
}

static inline unsigned long ndm_key_location(const struct ndm_drop_key *key)
{
	return key->words[1];
}

static inline u32 ndm_key_proto(const struct ndm_drop_key *key)
{
	return key->words[2];
}

static inline u32 ndm_key_traits(const struct ndm_drop_key *key)
{
	return key->words[2] >> 32;
}

#endif
