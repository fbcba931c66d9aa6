/* SPDX-License-Identifier: GPL-2.0 */
/* A history whose clock the test sets. */
#ifndef NDM_TESTS_HISTORY_H
#define NDM_TESTS_HISTORY_H

#include "core/history.h"
#include "support.h"

void ndm_test_start_history(struct kunit *test, unsigned int kib);
void ndm_test_collect_at(u64 boot_ns);
const struct ndm_archive *ndm_test_archive(void);

#endif
