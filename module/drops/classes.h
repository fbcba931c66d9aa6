/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_CLASSES_H
#define NDM_DROPS_CLASSES_H

#include "drops/pkt_flags.h"

enum ndm_class {
	NDM_LOSS,
	NDM_POLICY,
	NDM_STRAY,
	NDM_NOISE,
	NDM_CLASSES
};

enum ndm_class ndm_classify(const char *reason, const char *function,
			    u32 pkt_flags);
u32 ndm_class_flags(const char *reason);
const char *ndm_class_name(enum ndm_class class);

#endif
