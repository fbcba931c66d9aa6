/* SPDX-License-Identifier: GPL-2.0 */
/* A hash map from text to a pointer. A zeroed map is empty. */
#ifndef MODEL_MAP_H
#define MODEL_MAP_H

#include "util.h"

struct map {
	struct map_entry *entries;
	size_t size, used;
	struct arena keys;
};

void *map_get(const struct map *map, const char *key);
/* Where @key's value is kept, NULL at first. Valid until the next call. */
void **map_slot(struct map *map, const char *key);
void map_free(struct map *map);

#endif
