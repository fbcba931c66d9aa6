// SPDX-License-Identifier: GPL-2.0
/*
 * The file is a line with the module's load_id, and then the table. It is replaced
 * whole, so it can be read without the lock. The lock keeps one run from writing
 * over a pod that only another has seen.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/names/cache.h"
#include "model/file.h"
#include "model/parse.h"

#define DIRECTORY	"/run/netdropmon"
/* A run that was stopped while it had the lock must not hang the others. */
#define LOCK_TRIES	200
#define LOCK_PAUSE_US	10000

static int lock_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	for (int i = 0; i < LOCK_TRIES; i++) {
		if (!flock(fd, LOCK_EX | LOCK_NB))
			return fd;
		if (errno != EWOULDBLOCK)
			break;
		usleep(LOCK_PAUSE_US);
	}
	close(fd);
	return -1;
}

static const char *file_of(const struct name_cache *cache)
{
	return strf("%s/names", cache->directory);
}

static void read_cache(struct name_cache *cache)
{
	const char *first = strf("%s\n", cache->load_id);
	size_t len, start = strlen(first);
	char *text = file_read(file_of(cache), &len);
	struct error error;

	/* Part of a name would be a wrong name, so a damaged file gives none. */
	if (text && starts_with(text, first) && text[len - 1] == '\n' &&
	    parse_table(cache->stored, "pods", text + start, len - start, &error))
		snapshot_table(cache->stored, "pods")->nr_rows = 0;
	free(text);
}

void cache_open(struct name_cache *cache, const char *root, const char *load_id)
{
	*cache = (struct name_cache){ snapshot_new(), .load_id = load_id, .lock = -1 };
	if (!is_known(load_id))
		return;
	cache->directory = strf("%s" DIRECTORY, root);
	mkdir(cache->directory, 0700);
	cache->lock = lock_directory(cache->directory);
	read_cache(cache);
}

struct content {
	const char *load_id;
	const struct table *pods;
};

static void print_cells(FILE *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fputs_unlocked(cells[i], out);
		putc_unlocked(i + 1 < count ? ' ' : '\n', out);
	}
}

static void print_cache(FILE *out, const void *context)
{
	const struct content *content = context;
	const struct table *pods = content->pods;

	fprintf(out, "%s\n", content->load_id);
	print_cells(out, pods->columns, pods->nr_columns);
	for_each_row(pod, pods)
		if (is_known(cell(pod, "ID")))
			print_cells(out, pod->cells, pods->nr_columns);
}

void cache_close(struct name_cache *cache, const struct table *pods)
{
	snapshot_free(cache->stored);
	if (cache->lock < 0)
		return;
	if (pods->nr_rows)
		file_try_replace(file_of(cache), 0600, print_cache,
				 &(struct content){ cache->load_id, pods });
	close(cache->lock);
}
