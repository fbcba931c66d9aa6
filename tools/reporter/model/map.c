// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/map.h"

struct map_entry {
	const char *key;
	void *value;
	uint64_t hash;
};

/*
 * This is FNV-1a. Others choose the names, and could choose ones that collide,
 * so the program's random load address seeds it.
 */
static uint64_t hash_text(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325 ^ (uintptr_t)&scratch;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 0x100000001b3;
	return hash ^ hash >> 32;
}

static struct map_entry *find(const struct map *map, const char *key,
			      uint64_t hash)
{
	for (size_t i = hash;; i++) {
		struct map_entry *entry = &map->entries[i & (map->size - 1)];

		if (!entry->key ||
		    (entry->hash == hash && streq(entry->key, key)))
			return entry;
	}
}

static void grow(struct map *map)
{
	struct map_entry *old = map->entries;
	size_t old_size = map->size;

	map->size = old_size ? 2 * old_size : 16;
	map->entries = xalloc(map->size, sizeof(*old));
	for (size_t i = 0; i < old_size; i++)
		if (old[i].key)
			*find(map, old[i].key, old[i].hash) = old[i];
	free(old);
}

void *map_get(const struct map *map, const char *key)
{
	return map->size ? find(map, key, hash_text(key))->value : NULL;
}

void **map_slot(struct map *map, const char *key)
{
	uint64_t hash = hash_text(key);
	struct map_entry *entry;

	if (2 * map->used >= map->size)
		grow(map);
	entry = find(map, key, hash);
	if (!entry->key) {
		entry->key = arena_strndup(&map->keys, key, strlen(key));
		entry->hash = hash;
		map->used++;
	}
	return &entry->value;
}

void map_free(struct map *map)
{
	free(map->entries);
	arena_free(&map->keys);
	*map = (struct map){};
}
