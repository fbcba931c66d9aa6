/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DEBUGFS_H
#define NDM_DEBUGFS_H

int ndm_debugfs_init(void);
void ndm_debugfs_exit(void);

#endif
