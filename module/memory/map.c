// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel exports its tree of resources but not the lock for it, so the only
 * safe way to read it is through /proc/iomem.
 */
#include <linux/fs.h>
#include <linux/memory.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/fs.h"
#include "core/collector.h"
#include "core/counter.h"
#include "core/text.h"
#include "memory/map.h"

#define MAX_TEXT SZ_2M

struct ndm_iomem __rcu *ndm_map __read_mostly;
/* Why the latest read failed, or 0. The collector's lock guards this. */
static int read_error;
/* Keeps an older text from replacing a newer one. It is taken before that lock. */
static DEFINE_MUTEX(reload_lock);

static struct ndm_counter iomem_ranges __read_mostly = {
	.survives_reset = true,
};

static struct ndm_counter lost_iomem_ranges __read_mostly = {
	.lost = "iomem_ranges",
	.total = &iomem_ranges,
	.survives_reset = true,
};

static int read_all(struct file *file, char *text)
{
	loff_t len = 0;
	ssize_t got;

	/* A container masks the file with /dev/null. */
	if (!S_ISREG(file_inode(file)->i_mode))
		return -ENODATA;

	do {
		got = kernel_read(file, text + len, MAX_TEXT - len, &len);
	} while (got > 0 && len < MAX_TEXT);
	if (got)
		return got < 0 ? got : -EFBIG;
	text[len] = '\0';
	return *skip_spaces(text) ? 0 : -ENODATA;
}

static int read_iomem(char *text)
{
	struct file *file = ndm_filp_open("/proc/iomem", O_RDONLY | O_NONBLOCK);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	err = read_all(file, text);
	filp_close(file, NULL);
	return err;
}

/* Return the map to free, or an ERR_PTR(). Needs the collector's lock. */
static struct ndm_iomem *replace_map(char *text)
{
	struct ndm_iomem *old = ndm_map_locked();
	struct ndm_iomem *map = ndm_iomem_build(old, text);

	if (IS_ERR(map))
		return map;
	rcu_assign_pointer(ndm_map, map);
	ndm_count(&iomem_ranges, map->lines);
	ndm_count(&lost_iomem_ranges, map->refused);
	return old;
}

/* On failure the old map stays, and the status file gives the cause. */
static void reload(struct work_struct *work)
{
	char *text = kvmalloc(MAX_TEXT, GFP_KERNEL | __GFP_NOWARN);
	struct ndm_iomem *old;
	int err;

	mutex_lock(&reload_lock);
	err = text ? read_iomem(text) : -ENOMEM;
	ndm_collector_lock();
	old = err ? ERR_PTR(err) : replace_map(text);
	read_error = PTR_ERR_OR_ZERO(old);
	ndm_collector_unlock();
	mutex_unlock(&reload_lock);

	kvfree(text);
	if (!IS_ERR(old)) {
		synchronize_rcu();
		ndm_iomem_free(old);
	}
}

static DECLARE_WORK(reload_work, reload);

static int memory_changed(struct notifier_block *block, unsigned long action,
			  void *arg)
{
	/* A new range is listed before its pages are used, so read it early too. */
	if (action == MEM_GOING_ONLINE || action == MEM_ONLINE ||
	    action == MEM_OFFLINE)
		schedule_work(&reload_work);
	return NOTIFY_OK;
}

static struct notifier_block memory_notifier = {
	.notifier_call = memory_changed,
};

static int reader_init(void)
{
	int err = register_memory_notifier(&memory_notifier);

	if (!err)
		reload(NULL);
	return err;
}

static void reader_exit(void)
{
	unregister_memory_notifier(&memory_notifier);
	cancel_work_sync(&reload_work);
}

struct ndm_component ndm_map_reader_component = {
	.init = reader_init,
	.exit = reader_exit,
};

static const char *describe(int err)
{
	switch (err) {
	case 0:
		return "ok";
	case -ENOENT:
		return "/proc/iomem is missing";
	case -ENODATA:
		return "/proc/iomem is masked or empty";
	case -EPERM:
		return "/proc/iomem shows only zeros without CAP_SYS_ADMIN";
	case -EINVAL:
		return "/proc/iomem is not in the kernel's format";
	case -EFBIG:
		return "/proc/iomem is larger than 2 MiB";
	case -ENOMEM:
		return "no memory to read /proc/iomem";
	default:
		return NULL;
	}
}

static void map_status(struct ndm_text *text)
{
	const struct ndm_iomem *map = ndm_map_locked();

	if (describe(read_error))
		ndm_text_add(text, "iomem: %s\n", describe(read_error));
	else
		ndm_text_add(text, "iomem: /proc/iomem cannot be read: %pe\n",
			     ERR_PTR(read_error));
	ndm_text_add(text, "iomem_ranges: %u\n", map->lines - map->refused);
}

static void map_reset(void)
{
	struct ndm_iomem *map = ndm_map_locked();
	u32 i;

	for (i = 0; i < map->count; i++)
		memset(map->ranges[i].sums, 0, sizeof(map->ranges[i].sums));
}

static int map_init(void)
{
	char nothing[] = "";

	return PTR_ERR_OR_ZERO(replace_map(nothing));
}

static void map_exit(void)
{
	ndm_iomem_free(ndm_map_locked());
}

struct ndm_component ndm_map_component = {
	.counters = NDM_COUNTERS(&iomem_ranges, &lost_iomem_ranges),
	.init = map_init,
	.exit = map_exit,
	.reset = map_reset,
	.status = map_status,
};
