// SPDX-License-Identifier: GPL-2.0
/*
 * The netdevice notifier that fills the registry and notes device events. When
 * a device moves to another namespace, the kernel announces NETDEV_UNREGISTER and
 * then NETDEV_REGISTER.
 */
#include <linux/netdevice.h>

#include "core/device_events.h"
#include "core/devices.h"
#include "core/registry.h"

/* A notifier that comes or goes is told of every device, as if that did. */
static bool events_are_real;

/*
 * The kernel reports a link's changes at most once a second, and for other
 * causes too. So they are told from what has changed since the last report.
 */
static void note_carrier(const struct net_device *dev, const struct ndm_iface *before,
			 struct ndm_link now)
{
	bool went = before->link.losses != now.losses;

	if (!before->link.carrier && (now.carrier || went))
		ndm_note_device_event(NDM_DEVICE_CARRIER_ON, before, dev->mtu, 0);
	if (went || (before->link.carrier && !now.carrier))
		ndm_note_device_event(NDM_DEVICE_CARRIER_OFF, before, dev->mtu, 0);
	if (went && now.carrier)
		ndm_note_device_event(NDM_DEVICE_CARRIER_ON, before, dev->mtu, 0);
}

static void note(enum ndm_device_event type, const struct net_device *dev, u32 old_mtu)
{
	struct ndm_iface iface;

	if (READ_ONCE(events_are_real) && ndm_registry_find(dev, &iface))
		ndm_note_device_event(type, &iface, dev->mtu, old_mtu);
}

/* Only a change of carrier while the device is up is an event of its own. */
static void look_at_link(const struct net_device *dev, bool is_event)
{
	struct ndm_link link = {
		.carrier = netif_carrier_ok(dev),
		.losses = atomic_read(&dev->carrier_down_count),
	};
	struct ndm_iface before;

	if (!ndm_registry_find(dev, &before))
		return;
	ndm_registry_set_link(dev, link);
	if (is_event)
		note_carrier(dev, &before, link);
}

static int device_changed(struct notifier_block *block, unsigned long event,
			  void *info)
{
	const struct net_device *dev = netdev_notifier_info_to_dev(info);

	switch (event) {
	case NETDEV_REGISTER:
		ndm_registry_add(dev);
		note(NDM_DEVICE_ADDED, dev, 0);
		break;
	case NETDEV_UP:
		ndm_registry_pair(dev);
		look_at_link(dev, false);
		note(NDM_DEVICE_UP, dev, 0);
		break;
	case NETDEV_DOWN:
		note(NDM_DEVICE_DOWN, dev, 0);
		break;
	case NETDEV_CHANGE:
		look_at_link(dev, netif_running(dev));
		break;
	case NETDEV_CHANGEMTU:
		note(NDM_DEVICE_MTU, dev, ((struct netdev_notifier_info_ext *)info)->ext.mtu);
		break;
	case NETDEV_CHANGENAME:
		ndm_registry_rename(dev);
		break;
	case NETDEV_UNREGISTER:
		note(NDM_DEVICE_REMOVED, dev, 0);
		ndm_registry_retire(dev);
		break;
	}
	return NOTIFY_DONE;
}

static struct notifier_block device_notifier = {
	.notifier_call = device_changed,
};

static int devices_init(void)
{
	int err = register_netdevice_notifier(&device_notifier);

	WRITE_ONCE(events_are_real, !err);
	return err;
}

static void devices_exit(void)
{
	WRITE_ONCE(events_are_real, false);
	unregister_netdevice_notifier(&device_notifier);
}

struct ndm_component ndm_devices_component = {
	.init = devices_init,
	.exit = devices_exit,
};
