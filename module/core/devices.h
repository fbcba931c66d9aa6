/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DEVICES_H
#define NDM_DEVICES_H

#include "core/component.h"

/* Keeps the registry in step with the kernel's devices. */
extern struct ndm_component ndm_devices_component;

#endif
