/* SPDX-License-Identifier: GPL-2.0 */
/* What a drop means, whichever source saw it. */
#ifndef NDM_CORE_CLASS_H
#define NDM_CORE_CLASS_H

enum ndm_class {
	NDM_LOSS,
	NDM_POLICY,
	NDM_STRAY,
	NDM_NOISE,
	NDM_CLASSES
};

static inline const char *ndm_class_name(enum ndm_class class)
{
	static const char *const names[NDM_CLASSES] = {
		[NDM_LOSS] = "loss",
		[NDM_POLICY] = "policy",
		[NDM_STRAY] = "stray",
		[NDM_NOISE] = "noise",
	};

	return names[class];
}

#endif
