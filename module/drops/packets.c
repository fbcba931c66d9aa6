// SPDX-License-Identifier: GPL-2.0
/*
 * The most recent dropped packets. There is one ring for all CPUs: it exists
 * only while an operator asks for it, and only sampled drops reach it.
 */
#include <linux/ktime.h>

#include "core/alloc.h"
#include "drops/detail.h"
#include "drops/files.h"
#include "drops/flow_details.h"
#include "drops/frame.h"
#include "drops/rows.h"

#define RING_PACKETS	512
#define HEX_CHUNK	64	/* the most that %ph prints */

struct packet {
	struct ndm_drop_key drop;
	u64 seq;	/* from 1 */
	u64 id;		/* of its drop row; 0 until the collector has seen it */
	u64 time_ns;
	u32 cpu;
	u32 len;
	u16 captured;
	bool has_ethernet;
	u8 pkt_type;
	__be16 ethertype;
	u8 data[];
};

struct ring {
	void *slots;	/* one more than RING_PACKETS: the collector's copy */
	unsigned int snaplen;
	u64 first;	/* the oldest packet that belongs to this ring and epoch */
};

/*
 * This lock guards ring, next_seq and the slots. Changing ring takes the
 * collector's lock too.
 */
static DEFINE_RAW_SPINLOCK(ring_lock);
static struct ring ring;
static u64 next_seq = 1;
/* Packets before this one have their id. The collector's lock guards it. */
static u64 unnamed_seq;

bool ndm_keeps_packets __read_mostly;

static size_t slot_size(unsigned int snaplen)
{
	return ALIGN(sizeof(struct packet) + snaplen, sizeof(u64));
}

static size_t ring_size(unsigned int snaplen)
{
	return (RING_PACKETS + 1) * slot_size(snaplen);
}

static struct packet *slot_of(u64 seq)
{
	return ring.slots + seq % RING_PACKETS * slot_size(ring.snaplen);
}

/*
 * The kernel sets PACKET_OUTGOING only on the copy that it gives to a capture.
 * A driver takes the Ethernet header off as it receives, and the stack then sets
 * skb_iif. So a packet that has had neither done to it is on its way out.
 */
static u8 pkt_type_of(const struct sk_buff *skb, const struct ndm_frame *frame)
{
	if (skb->skb_iif || (frame->has_ethernet && frame->payload < ETH_HLEN))
		return skb->pkt_type;
	return PACKET_OUTGOING;
}

static void fill(struct packet *packet, const struct sk_buff *skb,
		 const struct ndm_frame *frame)
{
	int start = frame->payload - (frame->has_ethernet ? ETH_HLEN : 0);

	packet->id = 0;
	packet->time_ns = ktime_get_mono_fast_ns();
	packet->cpu = smp_processor_id();
	packet->len = skb->len - start;
	packet->has_ethernet = frame->has_ethernet;
	packet->pkt_type = pkt_type_of(skb, frame);
	packet->ethertype = skb->protocol;
	packet->captured = ndm_copy_bytes(skb, start, packet->data,
					  ring.snaplen);
}

void ndm_sample_packet(const struct sk_buff *skb, const struct ndm_drop_sample *sample)
{
	struct ndm_frame frame;
	struct packet *packet;
	unsigned long flags;

	if (!ndm_find_frame(skb, &frame))
		return;

	raw_spin_lock_irqsave(&ring_lock, flags);
	if (ring.snaplen) {
		packet = slot_of(next_seq);
		packet->seq = next_seq++;
		packet->drop = sample->key;
		fill(packet, skb, &frame);
	}
	raw_spin_unlock_irqrestore(&ring_lock, flags);
}

/* Get the range of sequence numbers that the ring holds now. */
static void held_range(u64 *first, u64 *end)
{
	raw_spin_lock_irq(&ring_lock);
	*end = next_seq;
	raw_spin_unlock_irq(&ring_lock);
	*first = *end - min_t(u64, *end - ring.first, RING_PACKETS);
}

/*
 * Return a copy that lasts until the next call, or NULL if it was overwritten.
 */
static struct packet *copy_packet(u64 seq)
{
	size_t size = slot_size(ring.snaplen);
	struct packet *copy = ring.slots + RING_PACKETS * size;

	raw_spin_lock_irq(&ring_lock);
	memcpy(copy, slot_of(seq), size);
	raw_spin_unlock_irq(&ring_lock);
	return copy->seq == seq ? copy : NULL;
}

/*
 * Give a packet the id of its drop row. Its key holds an address, which can be
 * named only until its module is unloaded.
 */
static void name_packet(u64 seq)
{
	const struct packet *copy = copy_packet(seq);
	u64 id;

	if (!copy)
		return;
	id = ndm_row_for(&copy->drop)->id;

	raw_spin_lock_irq(&ring_lock);
	if (slot_of(seq)->seq == seq)
		slot_of(seq)->id = id;
	raw_spin_unlock_irq(&ring_lock);
}

static void packets_collect(void)
{
	u64 seq, end;

	if (!ring.slots)
		return;
	held_range(&seq, &end);
	for (seq = max(seq, unnamed_seq); seq < end; seq++)
		name_packet(seq);
	unnamed_seq = end;
}

static void show_packet(struct ndm_text *text, const struct packet *packet)
{
	int at;

	ndm_cell_u64(text, packet->seq);
	ndm_cell_u64(text, packet->time_ns);
	ndm_cell_u64(text, packet->cpu);
	ndm_cell_u64(text, packet->id ?: ndm_row_for(&packet->drop)->id);
	ndm_cell(text, "0x%04x", ntohs(packet->ethertype));
	ndm_cell(text, packet->has_ethernet ? "ether" : "none");
	ndm_cell(text, "%s", packet->pkt_type < ARRAY_SIZE(ndm_pkt_types) ?
			     ndm_pkt_types[packet->pkt_type] : "-");
	ndm_cell_u64(text, packet->len);
	if (!packet->captured)
		ndm_text_add(text, "-");
	for (at = 0; at < packet->captured; at += HEX_CHUNK)
		ndm_text_add(text, "%*phN", min(packet->captured - at, HEX_CHUNK),
			     packet->data + at);
	ndm_cell_end(text);
}

void ndm_show_packets(struct ndm_text *text)
{
	const struct packet *packet;
	u64 seq, end;

	ndm_text_header(text, "SEQ TIME_NS CPU ID ETHERTYPE LINK PKTTYPE LEN DATA");
	if (!ring.slots)
		return;
	for (held_range(&seq, &end); seq < end; seq++) {
		packet = copy_packet(seq);
		if (packet)
			show_packet(text, packet);
	}
}

/**
 * ndm_packets_resize() - start a new, empty ring
 * @snaplen: bytes to keep of each packet, or 0 for no ring
 *
 * Context: under the collector's lock, once that is running.
 * Return: 0, or -ENOMEM with the old ring still there.
 */
int ndm_packets_resize(unsigned int snaplen)
{
	struct ring old = ring;
	void *slots = NULL;

	if (snaplen == old.snaplen)
		return 0;
	if (snaplen) {
		slots = ndm_alloc(ring_size(snaplen));
		if (!slots)
			return -ENOMEM;
	}

	raw_spin_lock_irq(&ring_lock);
	ring.slots = slots;
	ring.first = next_seq;
	ring.snaplen = snaplen;
	WRITE_ONCE(ndm_keeps_packets, snaplen);
	raw_spin_unlock_irq(&ring_lock);

	ndm_free(old.slots, ring_size(old.snaplen));
	return 0;
}

static void packets_reset(void)
{
	raw_spin_lock_irq(&ring_lock);
	ring.first = next_seq;
	raw_spin_unlock_irq(&ring_lock);
}

static void packets_exit(void)
{
	ndm_packets_resize(0);
}

struct ndm_component ndm_packets_component = {
	.exit = packets_exit,
	.collect = packets_collect,
	.reset = packets_reset,
};
