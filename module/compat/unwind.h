/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding the stack, and learning where on it each return address lies. */
#ifndef NDM_COMPAT_UNWIND_H
#define NDM_COMPAT_UNWIND_H

#include <linux/types.h>

#define NDM_UNWIND_FRAMES 40

/**
 * struct ndm_unwinding - the return addresses of the caller, innermost first
 * @depth: their number
 * @frames: the addresses
 * @offsets: how many bytes above the anchor each is stored, or 0 if that is not
 *	known, or if it is on another stack. Only x86 says where they are.
 * @stack_start: the lowest address of the anchor's stack, if an offset is known
 * @stack_end: the address after that stack
 */
struct ndm_unwinding {
	unsigned int depth;
	unsigned long frames[NDM_UNWIND_FRAMES];
	u16 offsets[NDM_UNWIND_FRAMES];
	unsigned long stack_start;
	unsigned long stack_end;
};

void ndm_unwind(struct ndm_unwinding *to, unsigned long anchor, unsigned long last);

#endif
