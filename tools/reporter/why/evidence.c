// SPDX-License-Identifier: GPL-2.0
/* Indexing a snapshot, as far as the facts that are asked for need it. */
#include "model/netns.h"
#include "why/suspect.h"

struct built_index {
	const struct index *index;
	struct map map;
	struct built_index *next;
};

struct evidence_cache {
	struct built_index *indexes;
	struct map results;
};

void evidence_open(struct evidence *evidence, const struct snapshot *snapshot,
		   const struct knowledge *knowledge)
{
	*evidence = (struct evidence){ snapshot, knowledge };
	evidence->cache = arena_alloc(&scratch, sizeof(*evidence->cache));
}

void evidence_close(struct evidence *evidence)
{
	struct evidence_cache *cache = evidence->cache;

	for (struct built_index *built = cache->indexes; built; built = built->next)
		map_free(&built->map);
	map_free(&cache->results);
}

static const struct map *map_of(const struct evidence *evidence,
				const struct index *index)
{
	struct evidence_cache *cache = evidence->cache;
	struct built_index *built;

	for (built = cache->indexes; built; built = built->next)
		if (built->index == index)
			return &built->map;

	built = arena_alloc(&scratch, sizeof(*built));
	*built = (struct built_index){ index, .next = cache->indexes };
	cache->indexes = built;
	if (index->build)
		index->build(evidence->snapshot, &built->map);
	else
		index_all(snapshot_table(evidence->snapshot, index->table),
			  index->key, &built->map);
	return &built->map;
}

/* Keys are made for every fact of every flow, so short ones take no scratch. */
static __printf(3, 0) const char *format_key(char *buffer, size_t size,
					     const char *format, va_list args)
{
	const char *key = buffer;
	va_list again;

	va_copy(again, args);
	if (format_into(buffer, size, format, args) >= size)
		key = arena_vprintf(&scratch, format, again);
	va_end(again);
	return key;
}

const struct row_list *look_up(const struct suspect *suspect,
			       const struct index *index,
			       const char *format, ...)
{
	char buffer[256];
	const char *key;
	va_list args;

	/* The key comes first, since building an index reuses row_key()'s text. */
	va_start(args, format);
	key = format_key(buffer, sizeof(buffer), format, args);
	va_end(args);
	return map_get(map_of(suspect->evidence, index), key);
}

const void **remembered(const struct suspect *suspect, const char *format, ...)
{
	char buffer[256];
	const char *key;
	va_list args;
	void **slot;

	va_start(args, format);
	key = format_key(buffer, sizeof(buffer), format, args);
	va_end(args);

	/* A map's slots move as it grows, so the result lives outside it. */
	slot = map_slot(&suspect->evidence->cache->results, key);
	if (!*slot)
		*slot = arena_alloc(&scratch, sizeof(void *));
	return *slot;
}

struct suspect suspect_of(const struct evidence *evidence, const struct row *row)
{
	return (struct suspect){
		.evidence = evidence,
		.row = row,
		.netns = cell(row_netns(evidence->snapshot, row), "NETNS"),
	};
}

bool suspect_is(const struct suspect *suspect, const char *table)
{
	return streq(suspect->row->table->name, table);
}
