// SPDX-License-Identifier: GPL-2.0
/*
 * Two NICs wired to each other, testnic0 and testnic1, that take as long as
 * they are told to. No real driver gives a known delay in an interrupt
 * handler, a poll or a transmit, so the selftests bring this one.
 *
 * A transmit copies the packet to the peer and interrupts it, through a real
 * interrupt descriptor. A work item later frees the original. They can also
 * drop packets, and free what they sent as if it were dropped.
 */
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/module.h>

#define TESTNIC_WEIGHT 64

static ulong irq_ns, hold_ns, poll_ns, refuse_ns, tx_ns;
static uint batch, ring, head_bytes, tx_cpu;
static bool use_backlog, kfree_sent, irqs_off, drop_rx, drop_tx;

module_param(irq_ns, ulong, 0644);
MODULE_PARM_DESC(irq_ns, "time in the interrupt handler");
module_param(hold_ns, ulong, 0644);
MODULE_PARM_DESC(hold_ns, "time with softirqs off between two interrupts");
module_param(poll_ns, ulong, 0644);
MODULE_PARM_DESC(poll_ns, "time in a poll that has packets");
module_param(refuse_ns, ulong, 0644);
MODULE_PARM_DESC(refuse_ns, "time for which each packet is refused as busy");
module_param(tx_ns, ulong, 0644);
MODULE_PARM_DESC(tx_ns, "time from a transmit to its completion");
module_param(tx_cpu, uint, 0644);
MODULE_PARM_DESC(tx_cpu, "the CPU that completes transmits");
module_param(batch, uint, 0644);
MODULE_PARM_DESC(batch, "packets that it takes to cause an interrupt");
module_param(ring, uint, 0644);
MODULE_PARM_DESC(ring, "packets that can wait for a poll, or 0 for any number");
module_param(head_bytes, uint, 0644);
MODULE_PARM_DESC(head_bytes, "received bytes in the head, or 0 for all");
module_param(use_backlog, bool, 0644);
MODULE_PARM_DESC(use_backlog, "receive by netif_rx() in the interrupt handler");
module_param(kfree_sent, bool, 0644);
MODULE_PARM_DESC(kfree_sent, "complete transmits by dev_kfree_skb_any()");
module_param(irqs_off, bool, 0644);
MODULE_PARM_DESC(irqs_off, "call dev_kfree_skb_any() with interrupts off");
module_param(drop_rx, bool, 0644);
MODULE_PARM_DESC(drop_rx, "drop what arrives");
module_param(drop_tx, bool, 0644);
MODULE_PARM_DESC(drop_tx, "drop what is to be sent");

struct testnic {
	struct net_device *dev;
	struct testnic *peer;
	struct napi_struct napi;
	struct sk_buff_head received;
	struct sk_buff_head sent;	/* each with its due time in ->tstamp */
	struct work_struct completion;
	struct irq_work line;
	u64 accept_at;			/* under the transmit lock */
	int irq;
};

static struct net_device *testnics[2];

static void spin_until(u64 deadline)
{
	while (ktime_get_ns() < deadline)
		barrier();
}

/* All frees share one location, so that only their context tells them apart. */
static noinline void testnic_kfree(struct sk_buff *skb)
{
	bool defer = READ_ONCE(irqs_off);

	if (defer)
		local_irq_disable();
	dev_kfree_skb_any(skb);
	if (defer)
		local_irq_enable();
}

static irqreturn_t testnic_interrupt(int irq, void *data)
{
	u64 deadline = ktime_get_ns() + irq_ns;
	struct testnic *nic = data;
	struct sk_buff *skb;

	if (use_backlog)
		while ((skb = skb_dequeue(&nic->received)))
			netif_rx(skb);
	else
		napi_schedule(&nic->napi);
	spin_until(deadline);
	return IRQ_HANDLED;
}

static void testnic_assert_line(struct irq_work *line)
{
	generic_handle_irq(container_of(line, struct testnic, line)->irq);
}

static int testnic_poll(struct napi_struct *napi, int budget)
{
	struct testnic *nic = container_of(napi, struct testnic, napi);
	u64 deadline = ktime_get_ns() + poll_ns;
	struct sk_buff *skb;
	int work = 0;

	while (work < budget && (skb = skb_dequeue(&nic->received))) {
		if (drop_rx)
			testnic_kfree(skb);
		else
			netif_receive_skb(skb);
		work++;
	}
	if (work)
		spin_until(deadline);
	if (work < budget)
		napi_complete_done(napi, work);
	return work;
}

static void testnic_complete(struct work_struct *work)
{
	struct testnic *nic = container_of(work, struct testnic, completion);
	struct sk_buff *skb;

	while ((skb = skb_dequeue(&nic->sent))) {
		s64 left_us = ktime_us_delta(skb->tstamp, ktime_get());

		if (left_us > 0)
			usleep_range(left_us, left_us + 1);
		local_bh_disable();
		if (kfree_sent)
			testnic_kfree(skb);
		else
			napi_consume_skb(skb, TESTNIC_WEIGHT);
		local_bh_enable();
	}
}

/* A copy of @skb with head_bytes in its head, and the rest in a fragment. */
static struct sk_buff *testnic_copy(const struct sk_buff *skb)
{
	uint head = min_not_zero(READ_ONCE(head_bytes), skb->len);
	uint rest = skb->len - head;
	struct sk_buff *copy;
	int err;

	copy = alloc_skb_with_frags(head, rest, 0, &err, GFP_ATOMIC);
	if (!copy)
		return NULL;
	skb_put(copy, head);
	copy->len += rest;
	copy->data_len = rest;
	skb_store_bits(copy, 0, skb->data, skb->len);
	return copy;
}

static void testnic_receive(struct testnic *nic, const struct sk_buff *skb)
{
	struct sk_buff *copy;

	if (ring && skb_queue_len_lockless(&nic->received) >= ring) {
		nic->dev->stats.rx_missed_errors++;
		return;
	}
	copy = testnic_copy(skb);
	if (!copy)
		return;
	copy->protocol = eth_type_trans(copy, nic->dev);
	skb_queue_tail(&nic->received, copy);
	if (skb_queue_len_lockless(&nic->received) >= batch)
		irq_work_queue(&nic->line);
}

static bool testnic_busy(struct testnic *nic)
{
	if (!nic->accept_at)
		nic->accept_at = ktime_get_ns() + refuse_ns;
	if (ktime_get_ns() < nic->accept_at)
		return true;
	nic->accept_at = 0;
	return false;
}

static netdev_tx_t testnic_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct testnic *nic = netdev_priv(dev);

	if (testnic_busy(nic))
		return NETDEV_TX_BUSY;
	if (drop_tx) {
		testnic_kfree(skb);
		dev->stats.tx_dropped++;
		return NETDEV_TX_OK;
	}

	skb->tstamp = ktime_add_ns(ktime_get(), tx_ns);
	dev->stats.tx_packets++;
	testnic_receive(nic->peer, skb);
	if (hold_ns) {
		/* Our own interrupt then raises NET_RX a second time. */
		spin_until(ktime_get_ns() + hold_ns);
		irq_work_queue(&nic->line);
	}
	skb_queue_tail(&nic->sent, skb);
	schedule_work_on(tx_cpu, &nic->completion);
	return NETDEV_TX_OK;
}

static const struct net_device_ops testnic_ops = {
	.ndo_start_xmit		= testnic_xmit,
	.ndo_set_mac_address	= eth_mac_addr,
};

static const struct ethtool_ops testnic_ethtool_ops = {
	.get_link		= ethtool_op_get_link,
};

static int testnic_request_irq(struct testnic *nic)
{
	int err;

	/* With an owner, the descriptor would pin this module for good. */
	nic->irq = __irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE, NULL, NULL);
	if (nic->irq < 0)
		return nic->irq;
	irq_set_chip_and_handler(nic->irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(nic->irq, IRQ_NOREQUEST);
	err = request_irq(nic->irq, testnic_interrupt, 0, "test nic", nic);
	if (err)
		irq_free_desc(nic->irq);
	return err;
}

static struct net_device *testnic_create(void)
{
	struct net_device *dev;
	struct testnic *nic;

	dev = alloc_netdev(sizeof(*nic), "testnic%d", NET_NAME_ENUM,
			   ether_setup);
	if (!dev)
		return NULL;
	dev->netdev_ops = &testnic_ops;
	dev->ethtool_ops = &testnic_ethtool_ops;
	eth_hw_addr_random(dev);

	nic = netdev_priv(dev);
	nic->dev = dev;
	skb_queue_head_init(&nic->received);
	skb_queue_head_init(&nic->sent);
	INIT_WORK(&nic->completion, testnic_complete);
	init_irq_work(&nic->line, testnic_assert_line);
	if (testnic_request_irq(nic)) {
		free_netdev(dev);
		return NULL;
	}
	netif_napi_add_weight(dev, &nic->napi, testnic_poll, TESTNIC_WEIGHT);
	napi_enable(&nic->napi);
	return dev;
}

static void testnic_destroy(struct net_device *dev)
{
	struct testnic *nic = netdev_priv(dev);

	irq_work_sync(&nic->line);
	free_irq(nic->irq, nic);
	irq_free_desc(nic->irq);
	napi_disable(&nic->napi);
	flush_work(&nic->completion);
	skb_queue_purge(&nic->received);
	free_netdev(dev);
}

/* Neither end is freed while the other can still transmit to it. */
static void testnic_remove_all(void)
{
	int i;

	for (i = 0; i < 2; i++)
		if (testnics[i] && testnics[i]->reg_state == NETREG_REGISTERED)
			unregister_netdev(testnics[i]);
	for (i = 0; i < 2; i++)
		if (testnics[i])
			testnic_destroy(testnics[i]);
}

static int __init testnic_init(void)
{
	int i, err = -ENOMEM;

	/* There an irq_work is no interrupt, and a handler is a thread. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return -EOPNOTSUPP;

	testnics[0] = testnic_create();
	testnics[1] = testnic_create();
	if (!testnics[0] || !testnics[1])
		goto remove;
	for (i = 0; i < 2; i++) {
		struct testnic *nic = netdev_priv(testnics[i]);

		nic->peer = netdev_priv(testnics[!i]);
	}
	err = register_netdev(testnics[0]) ?: register_netdev(testnics[1]);
	if (err)
		goto remove;
	return 0;

remove:
	testnic_remove_all();
	return err;
}
module_init(testnic_init);

static void __exit testnic_exit(void)
{
	testnic_remove_all();
}
module_exit(testnic_exit);

MODULE_DESCRIPTION("NICs with known delays, for netdropmon's selftests");
MODULE_LICENSE("GPL");
