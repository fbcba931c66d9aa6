/* SPDX-License-Identifier: GPL-2.0 */
/* The parts through which the kernel and the operator reach the features. */
#ifndef NDM_PARTS_H
#define NDM_PARTS_H

#include "core/part.h"

extern const struct ndm_part ndm_debugfs_part;
extern const struct ndm_part ndm_devices_part;
extern const struct ndm_part ndm_params_part;

#endif
