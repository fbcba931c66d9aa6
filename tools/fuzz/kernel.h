/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel's interface as the module's parsers use, on libc. */
#ifndef FUZZ_KERNEL_H
#define FUZZ_KERNEL_H

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/types.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;

#define U8_MAX			UINT8_MAX
#define U16_MAX			UINT16_MAX
#define U64_MAX			UINT64_MAX
#define BIT(n)			(1UL << (n))
#define ARRAY_SIZE(a)		(sizeof(a) / sizeof((a)[0]))
#define min_t(type, a, b)	((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define __force
#define __percpu
#define NUMA_NO_NODE		(-1)
#define ERR_PTR(error)		((void *)(long)(error))
#define IS_ERR(pointer)		((unsigned long)(pointer) > -4096UL)

#define GFP_KERNEL		0
#define cond_resched()		((void)0)
#define kvfree(memory)		free(memory)

static inline void *kvmalloc_array(size_t count, size_t size, int flags)
{
	return reallocarray(NULL, count, size);
}

static inline void sort(void *base, size_t count, size_t size,
			int (*compare)(const void *, const void *), void *swap)
{
	qsort(base, count, size, compare);
}

static inline long strscpy(char *to, const char *from, size_t size)
{
	size_t len = strnlen(from, size - 1);

	memcpy(to, from, len);
	to[len] = '\0';
	return from[len] ? -E2BIG : (long)len;
}

static inline char *skip_spaces(const char *text)
{
	while (isspace(*text))
		text++;
	return (char *)text;
}

static inline char *strim(char *text)
{
	size_t len = strlen(text);

	while (len && isspace(text[len - 1]))
		text[--len] = '\0';
	return skip_spaces(text);
}

/* Unlike strtoull(), no space and no minus, but one newline at the end. */
static inline int kstrtou64(const char *text, unsigned int base, u64 *result)
{
	char *end;
	u64 value;

	text += *text == '+';
	if (!isxdigit(*text))
		return -EINVAL;
	errno = 0;
	value = strtoull(text, &end, base);
	if (errno)
		return -ERANGE;
	if (end == text || end[*end == '\n'])
		return -EINVAL;
	*result = value;
	return 0;
}

#define kstrto_narrow(text, base, result) ({				\
	u64 wide;							\
	int error = kstrtou64(text, base, &wide) ?:			\
		    wide == (typeof(*(result)))wide ? 0 : -ERANGE;	\
									\
	if (!error)							\
		*(result) = wide;					\
	error;								\
})
#define kstrtou32 kstrto_narrow
#define kstrtou8 kstrto_narrow

/* Only for a @len of -1: the text ends at its NUL. */
static inline int parse_address(int family, const char *text, int len,
				u8 *bytes, int delimiter, const char **end)
{
	char *address;
	int valid;

	*end = strchrnul(text, delimiter);
	address = strndup(text, *end - text);
	valid = inet_pton(family, address, bytes);
	free(address);
	return valid;
}

#define in4_pton(...) parse_address(AF_INET, __VA_ARGS__)
#define in6_pton(...) parse_address(AF_INET6, __VA_ARGS__)

#endif
