/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_DRIVERS_H
#define NDM_DROPS_DRIVERS_H

#include "core/symbols.h"

bool ndm_is_in_driver(u32 iface, struct ndm_location location);

#endif
