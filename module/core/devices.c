// SPDX-License-Identifier: GPL-2.0
/*
 * The netdevice notifier that fills the registry. When a device moves to
 * another namespace, the kernel announces NETDEV_UNREGISTER and then
 * NETDEV_REGISTER.
 */
#include <linux/netdevice.h>

#include "core/devices.h"
#include "core/registry.h"

static int device_changed(struct notifier_block *block, unsigned long event,
			  void *info)
{
	const struct net_device *dev = netdev_notifier_info_to_dev(info);

	switch (event) {
	case NETDEV_REGISTER:
		ndm_registry_add(dev);
		break;
	case NETDEV_CHANGENAME:
		ndm_registry_rename(dev);
		break;
	case NETDEV_UNREGISTER:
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
	return register_netdevice_notifier(&device_notifier);
}

static void devices_exit(void)
{
	unregister_netdevice_notifier(&device_notifier);
}

struct ndm_component ndm_devices_component = {
	.init = devices_init,
	.exit = devices_exit,
};
