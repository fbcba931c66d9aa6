// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include "core/counter.h"
#include "core/cpu_table.h"
#include "core/text.h"
#include "drops/classes.h"
#include "drops/cpu_row.h"
#include "drops/drivers.h"
#include "drops/history.h"
#include "drops/protocols.h"
#include "drops/reasons.h"
#include "drops/rows.h"

/* CPUs mostly see the same drops, so more of them need no more rows. */
#define MAX_CPU_SHARES		4
#define MAX_ETHERTYPE_ROWS	48
#define FOUND_ROW_BITS		4

/* A quota limits how many rows of one kind the table may hold. */
struct quota {
	bool (*covers)(const struct ndm_row_key *key);
	u32 rows;
	struct ndm_backoff backoff;
};

/**
 * struct found_row - where a probe's key was last found to count
 * @raw: the key
 * @jiffy: when its location was last named. No module can give way to another at
 *	its address in the same one.
 * @row: the row, unless that has moved since
 * @id: the id of that row
 *
 * A drain brings hundreds of flows for a few keys, and to classify a key costs
 * several times as much as all else that is done for a flow.
 */
struct found_row {
	struct ndm_drop_key raw;
	u64 jiffy;
	struct ndm_drop_row *row;
	u64 id;
};

static struct found_row found_rows[1 << FOUND_ROW_BITS];

static struct ndm_counter drop_events __read_mostly;
static struct ndm_counter lost_drop_rows __read_mostly =
	NDM_LOST("drop_rows", &drop_events);
static struct ndm_counter aged_drop_rows = NDM_AGED("drop_rows");
static struct ndm_counter lost_ethertypes __read_mostly =
	NDM_LOST("ethertypes", &drop_events);

static bool is_noise(const struct ndm_row_key *key)
{
	return key->class == NDM_NOISE;
}

static bool is_unknown_ethertype(const struct ndm_row_key *key)
{
	return !ndm_proto_name(key->proto);
}

static struct quota noise = { .covers = is_noise };
static struct quota ethertypes = { .covers = is_unknown_ethertype };
static struct ndm_backoff eviction_backoff;
static u64 last_id;

unsigned int ndm_entries = 2048;

static bool is_wildcard(const struct ndm_row_key *key)
{
	return key->iface == NDM_IFACE_MANY;
}

static void count_row(const struct ndm_row_key *key, int change)
{
	if (is_wildcard(key))
		return;
	if (is_noise(key))
		noise.rows += change;
	if (is_unknown_ethertype(key))
		ethertypes.rows += change;
}

static void add_to_row(struct ndm_drop_row *row,
		       const struct ndm_drop_sums *sums, u64 last)
{
	row->last = max(row->last, last);
	ndm_sums_add(&row->sums, sums);
}

static u64 fold_row(void *to, const void *from)
{
	const struct ndm_drop_row *row = from;
	struct ndm_drop_row *wildcard = to;

	if (!wildcard->id)
		wildcard->id = ++last_id;
	if (row->sums.count)
		add_to_row(wildcard, &row->sums, row->last);
	count_row(&row->key, -1);
	return row->sums.count;
}

static void to_wildcard(void *data)
{
	struct ndm_row_key *key = data;

	key->proto = NDM_PROTO_MANY;
	key->location = (struct ndm_location){ .symbol = NDM_SYMBOL_MANY };

	/*
	 * Keep a wildcard row free for each class. Only a driver that makes up
	 * its reasons could use all the others.
	 */
	if (ndm_rows.wildcards >= NDM_DROP_WILDCARDS - NDM_CLASSES &&
	    !ndm_table_find(&ndm_rows.table, key))
		key->reason = NDM_REASON_MANY;
}

static u64 module_unloaded_ns(const void *data)
{
	const struct ndm_row_key *key = data;

	return ndm_symbol_retired_ns(key->location.symbol);
}

struct ndm_iface_table ndm_rows = {
	.table = NDM_TABLE(struct ndm_drop_row),
	.add = fold_row,
	.aged = &aged_drop_rows,
	.lost = &lost_drop_rows,
	.to_wildcard = to_wildcard,
	.retired_ns = module_unloaded_ns,
};

static u32 all_flags(const struct ndm_drop_key *key, struct ndm_location location)
{
	u16 ethertype = ntohs((__force __be16)key->proto);
	u32 pkt_flags = key->pkt_flags;

	if (ethertype != ETH_P_IP && ethertype != ETH_P_IPV6 &&
	    ethertype != ETH_P_ARP)
		pkt_flags |= NDM_PKT_NOT_INET;
	if (pkt_flags & NDM_PKT_SENT && ndm_is_in_driver(key->iface, location))
		pkt_flags |= NDM_PKT_IN_DRIVER;
	return pkt_flags;
}

static struct ndm_row_key name_and_classify(const struct ndm_drop_key *raw)
{
	struct ndm_row_key key = {
		.iface = raw->iface,
		.reason = raw->reason,
		.proto = raw->proto,
		.location = ndm_locate(raw->location),
	};

	key.class = ndm_classify(ndm_reason_name(key.reason) ?: "",
				 ndm_symbol_name(key.location.symbol),
				 all_flags(raw, key.location));
	return key;
}

static bool is_deleted_and_covered(const void *data, void *quota)
{
	const struct ndm_drop_row *row = data;

	return ((struct quota *)quota)->covers(&row->key) &&
	       ndm_iface_table_has_ended(&ndm_rows, &row->key);
}

/*
 * Return whether a new row for @key would exceed @quota. Rows of deleted
 * devices are folded first, or they would use the quota up for good.
 */
static bool exceeds(struct quota *quota, u32 most, const struct ndm_row_key *key)
{
	if (quota->rows < most || !quota->covers(key) || is_wildcard(key) ||
	    ndm_table_find(&ndm_rows.table, key))
		return false;
	if (!ndm_backoff_allows(&quota->backoff))
		return true;

	ndm_iface_table_fold_if(&ndm_rows, is_deleted_and_covered, quota);
	if (quota->rows < most)
		return false;
	ndm_backoff_start(&quota->backoff);
	return true;
}

/*
 * Neither the ethertypes that a sender chooses nor noise may crowd out other
 * rows.
 */
static void apply_quotas(struct ndm_row_key *key)
{
	if (exceeds(&ethertypes, MAX_ETHERTYPE_ROWS, key))
		key->proto = NDM_PROTO_MANY;
	if (exceeds(&noise, ndm_rows.limit / 2, key))
		key->iface = NDM_IFACE_MANY;
}

static bool is_noise_row(const void *row, void *unused)
{
	return is_noise(row);
}

static int by_iface(const void *a, const void *b)
{
	return ndm_compare(ndm_row_iface(a), ndm_row_iface(b));
}

/**
 * struct quiet_search - goes through the rows in the order of their interfaces
 * @since: a quiet interface has had no drop after this jiffy
 * @iface: the interface of the previous row
 * @quiet: whether that one is quiet
 */
struct quiet_search {
	u64 since;
	u32 iface;
	bool quiet;
};

static bool is_of_quiet_iface(const void *data, void *arg)
{
	const struct ndm_drop_row *row = data, *end = ndm_table_end(&ndm_rows.table);
	struct quiet_search *search = arg;

	if (row->key.iface == search->iface)
		return search->quiet;

	search->iface = row->key.iface;
	search->quiet = true;
	/* A row with no count is new: only a sample of it has been collected. */
	for (; row < end && row->key.iface == search->iface; row++)
		if (!row->sums.count || time_after64(row->last, search->since))
			search->quiet = false;
	return search->quiet;
}

/*
 * Live devices fill the table, and a new drop matters more than what is over. So
 * fold the noise, and then the devices that have been quiet for longest. A device
 * folds whole, or else a sum over the rest of its rows would fall.
 */
static void evict_live_rows(void)
{
	static const u32 quiet_seconds[] = { 24 * 3600, 3600, 60 };
	struct quiet_search search;
	int i;

	if (!ndm_backoff_allows(&eviction_backoff))
		return;

	ndm_iface_table_fold_if(&ndm_rows, is_noise_row, NULL);
	for (i = 0; i < ARRAY_SIZE(quiet_seconds); i++) {
		if (ndm_iface_table_is_roomy(&ndm_rows))
			return;
		search = (struct quiet_search){
			.since = get_jiffies_64() - (u64)quiet_seconds[i] * HZ,
		};
		ndm_table_sort(&ndm_rows.table, by_iface);
		ndm_iface_table_fold_if(&ndm_rows, is_of_quiet_iface, &search);
	}
	if (!ndm_iface_table_is_roomy(&ndm_rows))
		ndm_backoff_start(&eviction_backoff);
}

static struct ndm_drop_row *find_or_add(const struct ndm_drop_key *raw)
{
	struct ndm_row_key key = name_and_classify(raw);
	struct ndm_drop_row *row;

	apply_quotas(&key);
	if (!is_noise(&key) && !ndm_iface_table_make_room(&ndm_rows, &key))
		evict_live_rows();
	row = ndm_iface_table_get(&ndm_rows, &key);
	if (!row->id) {
		row->id = ++last_id;
		count_row(&row->key, 1);
	}
	return row;
}

static __always_inline bool is_in_place(const struct found_row *found,
					const struct ndm_drop_key *raw)
{
	return ndm_drop_keys_equal(&found->raw, raw) &&
	       (void *)found->row < ndm_table_end(&ndm_rows.table) &&
	       found->row->id == found->id;
}

static bool has_location(const struct ndm_drop_row *row, const struct ndm_drop_key *raw)
{
	struct ndm_location location = ndm_locate(raw->location);

	return !memcmp(&row->key.location, &location, sizeof(location));
}

static noinline struct ndm_drop_row *find_again(struct found_row *found,
						const struct ndm_drop_key *raw)
{
	if (!is_in_place(found, raw) || !has_location(found->row, raw)) {
		found->row = find_or_add(raw);
		found->raw = *raw;
		found->id = found->row->id;
	}
	found->jiffy = get_jiffies_64();
	return found->row;
}

/* Find or add the row that a probe's key counts in. Other rows may move. */
struct ndm_drop_row *ndm_row_for(const struct ndm_drop_key *raw)
{
	struct found_row *found = &found_rows[ndm_drop_key_hash(raw, FOUND_ROW_BITS)];

	if (likely(time_before_eq64(get_jiffies_64(), found->jiffy) && is_in_place(found, raw)))
		return found->row;
	return find_again(found, raw);
}

/* Add a struct ndm_drop_count that was drained from a CPU to its merged row. */
void ndm_rows_merge(const void *data)
{
	const struct ndm_drop_count *count = data;
	const struct ndm_drop_sums sums = {
		.count = count->count,
		.packets = count->count + count->more_packets,
		.bytes = count->bytes,
	};
	struct ndm_drop_row *row;

	if (!sums.count)
		return;
	row = ndm_row_for(&count->key);
	add_to_row(row, &sums, ndm_widen_jiffy(count->last));
	ndm_iface_table_counted(&ndm_rows, row, count->key.iface, sums.count);
	ndm_count(&drop_events, sums.count);
	ndm_remember_drops(row, count);
	if (row->key.proto == NDM_PROTO_MANY && !is_wildcard(&row->key))
		ndm_count(&lost_ethertypes, sums.count);
}

static void rows_collect(void)
{
	memset(found_rows, 0, sizeof(found_rows));
	ndm_iface_table_fold_forgotten(&ndm_rows);
}

static void rows_reset(void)
{
	ndm_iface_table_clear(&ndm_rows);
	memset(found_rows, 0, sizeof(found_rows));
	noise.rows = 0;
	ethertypes.rows = 0;
	eviction_backoff.until = 0;
	last_id = 0;
}

static void rows_status(struct ndm_text *text)
{
	ndm_text_add(text, "drop_events: %llu\n",
		     ndm_counter_read(&drop_events));
	ndm_text_add(text, "drop_rows: %u\ndrop_rows_limit: %u\n",
		     ndm_rows.limit - ndm_iface_table_room(&ndm_rows),
		     ndm_rows.limit);
}

static int rows_init(void)
{
	u32 shares = min_t(u32, num_possible_cpus(), MAX_CPU_SHARES);

	memset(found_rows, 0, sizeof(found_rows));
	return ndm_iface_table_init(&ndm_rows, ndm_entries * shares,
			       NDM_DROP_WILDCARDS);
}

static void rows_exit(void)
{
	ndm_table_destroy(&ndm_rows.table);
}

struct ndm_component ndm_rows_component = {
	.counters = NDM_COUNTERS(&drop_events, &lost_drop_rows, &aged_drop_rows,
				 &lost_ethertypes),
	.init = rows_init,
	.exit = rows_exit,
	.collect = rows_collect,
	.reset = rows_reset,
	.status = rows_status,
};
