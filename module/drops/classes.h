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

/* Traits that come from the protocol, beside those of key.h. */
#define NDM_TRAIT_NO_PROTO	BIT(16)
#define NDM_TRAIT_NOT_INET	BIT(17)	/* neither IP nor ARP */

enum ndm_class ndm_classify(const char *reason, const char *function,
			    u32 traits);
const char *ndm_class_name(enum ndm_class class);

#endif
