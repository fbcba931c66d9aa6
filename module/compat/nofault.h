/* SPDX-License-Identifier: GPL-2.0 */
/* Reading kernel memory that may have been freed. */
#ifndef NDM_COMPAT_NOFAULT_H
#define NDM_COMPAT_NOFAULT_H

#include <linux/uaccess.h>

/*
 * The kernel's macro may be an "asm goto" with outputs, on which GCC before 14 can
 * crash or make wrong code. Newer kernels, which have asm_goto_output(), know such a
 * compiler. They either do without that form, or say that they work round it.
 */
#if defined(__get_kernel_nofault) && \
	(!defined(CONFIG_CC_HAS_ASM_GOTO_OUTPUT) || \
	 (defined(asm_goto_output) && !defined(CONFIG_GCC_ASM_GOTO_OUTPUT_WORKAROUND)))
#define NDM_INLINE_NOFAULT
#endif

/*
 * Do what copy_from_kernel_nofault() does, but return true on success. One word
 * takes no call where the kernel has the macro for that. The macro does not test
 * the address, so @from must be an aligned one of the kernel's own. @size must be
 * a constant.
 */
static __always_inline bool ndm_copy_nofault(void *to, const void *from, size_t size)
{
#ifdef NDM_INLINE_NOFAULT
	if (size != sizeof(long) && size != sizeof(u32) && size != sizeof(u8))
		return !copy_from_kernel_nofault(to, from, size);

	pagefault_disable();
	if (size == sizeof(long))
		__get_kernel_nofault(to, from, unsigned long, fault);
	else if (size == sizeof(u32))
		__get_kernel_nofault(to, from, u32, fault);
	else
		__get_kernel_nofault(to, from, u8, fault);
	pagefault_enable();
	return true;
fault:
	pagefault_enable();
	return false;
#else
	return !copy_from_kernel_nofault(to, from, size);
#endif
}

#endif
