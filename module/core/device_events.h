/* SPDX-License-Identifier: GPL-2.0 */
/* What happened to devices, and when: the device_events file. */
#ifndef NDM_DEVICE_EVENTS_H
#define NDM_DEVICE_EVENTS_H

#include "core/registry.h"

enum ndm_device_event {
	NDM_DEVICE_ADDED,
	NDM_DEVICE_REMOVED,
	NDM_DEVICE_UP,
	NDM_DEVICE_DOWN,
	NDM_DEVICE_CARRIER_ON,
	NDM_DEVICE_CARRIER_OFF,
	NDM_DEVICE_MTU,
	NDM_DEVICE_EVENTS
};

extern struct ndm_component ndm_device_events_component;

void ndm_note_device_event(enum ndm_device_event type, const struct ndm_iface *iface,
			   u32 mtu, u32 old_mtu);
void ndm_show_device_events(struct ndm_text *text);

#endif
