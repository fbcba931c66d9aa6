/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_COMPAT_FS_H
#define NDM_COMPAT_FS_H

struct file *ndm_filp_open(const char *path, int flags);

#endif
