/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's counters, sysctls and levels that a snapshot holds. host/ reads
 * them, and the build refuses knowledge that names any other.
 */
#ifndef MODEL_KERNEL_NAMES_H
#define MODEL_KERNEL_NAMES_H

#include "util.h"

/* Names below /proc/sys/net, with dots. Each list ends with NULL. */
extern const char *const netns_sysctls[], *const host_sysctls[];
/* These are read only where host/state/ looks behind a symptom. */
extern const char *const state_sysctls[];

bool is_gathered_counter(const char *name);
bool is_gathered_sysctl(const char *name);
/* A level is a row of "settings" that is no sysctl, such as udp_pages. */
bool is_gathered_level(const char *name);

#endif
