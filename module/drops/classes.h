/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_CLASSES_H
#define NDM_DROPS_CLASSES_H

#include "drops/key.h"

enum ndm_class {
	NDM_LOSS,
	NDM_POLICY,
	NDM_STRAY,
	NDM_NOISE,
	NDM_CLASSES
};

/* Beside the traits of key.h: the protocol is neither IP nor ARP. */
#define NDM_TRAIT_NOT_INET BIT(16)

enum ndm_class ndm_classify(const char *reason, const char *function,
			    u32 traits);
const char *ndm_class_name(enum ndm_class class);

#endif
