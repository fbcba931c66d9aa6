// SPDX-License-Identifier: GPL-2.0
/* Telling a NIC's driver from the rest of the kernel, with no list of drivers. */
#include <linux/string.h>

#include "core/registry.h"
#include "drops/drivers.h"

/* The functions of a driver begin with its name, as in xennet_start_xmit(). */
static bool have_same_prefix(const char *one, const char *other)
{
	size_t len = strcspn(one, "_");

	return len && !strncmp(one, other, len + 1);
}

/**
 * ndm_is_in_driver() - test whether a location is in the driver of an interface
 * @iface: the interface's id
 * @location: the location
 *
 * Context: needs the collector's lock.
 * Return: false also if the interface is not a NIC, or is not known.
 */
bool ndm_is_in_driver(u32 iface, struct ndm_location location)
{
	const char *module = ndm_symbol_module(location.symbol);
	struct ndm_iface nic;
	u16 transmit;

	if (location.symbol <= NDM_SYMBOL_MANY || !ndm_iface_copy(iface, &nic) ||
	    !nic.transmit)
		return false;

	transmit = ndm_locate(nic.transmit).symbol;
	if (strcmp(module, ndm_symbol_module(transmit)))
		return false;
	return strcmp(module, "-") ||
	       have_same_prefix(ndm_symbol_name(transmit),
				ndm_symbol_name(location.symbol));
}
