// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs files. Each is written whole when it is opened, so a slow reader
 * holds no lock and sees no torn row.
 *
 * Under lockdown, the kernel opens only files that support nothing but reading,
 * and RHEL 9 only those whose mode is exactly 0444. So they have that mode, and
 * it is open() that keeps other users out.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/module.h"
#include "core/alloc.h"
#include "core/collector.h"
#include "core/device_events.h"
#include "core/places.h"
#include "core/text.h"
#include "debugfs.h"
#include "sources.h"

#define FORMAT_VERSION 1

static void show_status(struct ndm_text *text)
{
	ndm_text_add(text, "format: %d\nversion: %s\n", FORMAT_VERSION,
		     NDM_VERSION);
	ndm_text_add(text, "memory_bytes: %lu\n",
		     ndm_allocated() + ndm_module_size());
	ndm_sources_status(text);
	ndm_collector_status(text);
}

static const struct ndm_file own_files[] = {
	{ "status", show_status },
	{ "summary", ndm_sources_summary },
	{ "interfaces", ndm_show_interfaces },
	{ "netns", ndm_show_netns },
	{ "device_events", ndm_show_device_events },
	{}
};

static struct dentry *directory;
/*
 * A failed load frees the module even while one of its files is open. So no
 * file opens until all have been made, which is the last step that can fail.
 */
static bool load_is_certain;

static int report_release(struct inode *inode, struct file *file)
{
	ndm_text_free(file->private_data);
	kfree(file->private_data);
	return 0;
}

/*
 * Admit those whom mode 0400 would: the owner, and a task that may read any file.
 * The ids are the kernel's own and capable() asks about the initial user
 * namespace, so being root of another one is not enough.
 */
static bool may_read(const struct inode *inode)
{
	/* The administrator has chosen a mode, which the VFS has enforced. */
	if (!(inode->i_mode & 0004))
		return true;
	return uid_eq(current_fsuid(), inode->i_uid) ||
	       capable(CAP_DAC_READ_SEARCH) || capable(CAP_DAC_OVERRIDE);
}

static int report_open(struct inode *inode, struct file *file)
{
	const struct ndm_file *report = inode->i_private;
	struct ndm_text *text;
	int err;

	/*
	 * The mode of the file does not stop root from opening it for writing.
	 */
	if (file->f_mode & FMODE_WRITE || !may_read(inode))
		return -EACCES;
	if (!READ_ONCE(load_is_certain))
		return -ENOENT;

	text = kzalloc(sizeof(*text), GFP_KERNEL_ACCOUNT);
	if (!text)
		return -ENOMEM;
	file->private_data = text;

	err = ndm_collector_read(report->show, text);
	if (err)
		report_release(inode, file);
	return err;
}

static ssize_t report_read(struct file *file, char __user *to, size_t count,
			   loff_t *position)
{
	const struct ndm_text *text = file->private_data;

	return simple_read_from_buffer(to, count, position, text->data,
				       text->len);
}

static const struct file_operations report_operations = {
	.owner = THIS_MODULE,
	.open = report_open,
	.read = report_read,
	.llseek = default_llseek,
	.release = report_release,
};

static int create_files(const struct ndm_file *file)
{
	struct dentry *made;

	for (; file->name; file++) {
		made = debugfs_create_file(file->name, 0444, directory,
					   (void *)file, &report_operations);
		if (IS_ERR(made))
			return PTR_ERR(made);
	}
	return 0;
}

/* These files are our only output, so unlike most modules we need them. */
int ndm_debugfs_init(void)
{
	int i, err;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = PTR_ERR_OR_ZERO(directory) ?: create_files(own_files);
	for (i = 0; ndm_sources[i] && !err; i++)
		err = create_files(ndm_sources[i]->files);
	if (!err) {
		WRITE_ONCE(load_is_certain, true);
		return 0;
	}

	pr_err("cannot make its files in debugfs (%pe); was the kernel booted with debugfs=off?\n",
	       ERR_PTR(err));
	debugfs_remove_recursive(directory);
	return err;
}

void ndm_debugfs_exit(void)
{
	debugfs_remove_recursive(directory);
}
