/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks tell tools/bench/events.c, a plugin of the emulator, where a timed loop
 * is. Each is a no-op of seven bytes, whose last four are its number.
 */
#ifndef MARKS_H
#define MARKS_H

#define MARK_OPCODE	"\x0f\x1f\x80"
#define MARK_BEGIN	0x6e646d01
#define MARK_ROUND	0x6e646d02
#define MARK_END	0x6e646d03

#ifdef __x86_64__
#define MARK(number) ({ asm volatile("nopl %c0(%%rax)" : : "i" (number)); })
#else
#define MARK(number) ((void)(number))
#endif

#endif
