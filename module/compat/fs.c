// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "compat/features.h"
#include "compat/fs.h"

#ifdef NDM_HAVE_ROOTLESS_KTHREADS
/* scoped_with_init_fs() does this, with a symbol that modules cannot use. */
static struct file *open_in_init_root(const char *path, int flags)
{
	struct task_struct *init;
	struct path root = {};
	struct file *file;

	rcu_read_lock();
	init = pid_task(find_pid_ns(1, &init_pid_ns), PIDTYPE_PID);
	if (init) {
		task_lock(init);
		if (init->fs)
			get_fs_root(init->fs, &root);
		task_unlock(init);
	}
	rcu_read_unlock();
	if (!root.dentry)
		return ERR_PTR(-ENOENT);

	file = file_open_root(&root, path, flags, 0);
	path_put(&root);
	return file;
}
#endif

/* filp_open(), for a task or for a kernel thread, whose root may be empty. */
struct file *ndm_filp_open(const char *path, int flags)
{
#ifdef NDM_HAVE_ROOTLESS_KTHREADS
	if (current->flags & PF_KTHREAD)
		return open_in_init_root(path, flags);
#endif
	return filp_open(path, flags, 0);
}
