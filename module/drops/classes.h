/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_CLASSES_H
#define NDM_DROPS_CLASSES_H

#include "core/class.h"
#include "drops/pkt_flags.h"

enum ndm_class ndm_classify(const char *reason, const char *function,
			    u32 pkt_flags);
u32 ndm_class_flags(const char *reason);

#endif
