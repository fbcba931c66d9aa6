// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/ktime.h>
#include <linux/spinlock.h>

#include "compat/module.h"
#include "core/alloc.h"
#include "core/counter.h"
#include "core/symbols.h"
#include "core/table.h"
#include "core/text.h"

#define MAX_SYMBOLS		3072
#define STRING_BYTES		(MAX_SYMBOLS * 28)
#define CACHED_ADDRESSES	2048
/*
 * The class of a drop depends on the name of its location. So the frames of
 * stacks may fill only three quarters of the table, and locations all of it.
 */
#define FRAME_QUARTERS		3
#define ALL_QUARTERS		4

/* The number of a symbol is the number of its row. */
struct symbol {
	u64 key;		/* keyed hash of the name and the module */
	u64 retired_ns;		/* when its module was unloaded, or 0 */
	u32 name;		/* both are offsets in strings */
	u32 module;
};

struct cached_address {
	u64 key;
	struct ndm_location location;
};

/**
 * struct missed_load - a module that finished loading without a collection
 * @link: in missed_loads
 * @time_ns: when it did
 * @init_start: where its init code was, which another module may have by now
 * @init_size: the size of that code
 * @name: its name
 */
struct missed_load {
	struct list_head link;
	u64 time_ns;
	unsigned long init_start;
	unsigned long init_size;
	char name[MODULE_NAME_LEN];
};

static struct ndm_counter symbol_lookups __read_mostly;
static struct ndm_counter lost_symbols __read_mostly =
	NDM_LOST("symbols", &symbol_lookups);

static struct ndm_table symbols = NDM_TABLE(struct symbol);
static struct ndm_table addresses = NDM_TABLE(struct cached_address);
static char *strings;
static size_t strings_used;
static u64 last_unload_ns;

/* The lock guards the list, which has the oldest load first. */
static DEFINE_SPINLOCK(missed_loads_lock);
static LIST_HEAD(missed_loads);

static struct symbol *symbol_row(u16 symbol)
{
	return ndm_table_row(&symbols, symbol);
}

static u32 add_string(const char *string)
{
	size_t size = strlen(string) + 1;

	memcpy(strings + strings_used, string, size);
	strings_used += size;
	return strings_used - size;
}

static bool has_room(size_t bytes, unsigned int quarters)
{
	return symbols.used < MAX_SYMBOLS / 4 * quarters &&
	       strings_used + bytes <= STRING_BYTES / 4 * quarters;
}

static u16 intern(const char *name, const char *module, unsigned int quarters)
{
	size_t name_len = strlen(name), module_len = strlen(module);
	const siphash_key_t *secret = &symbols.secret;
	struct symbol *row;
	u64 key;

	key = siphash_2u64(siphash(name, name_len, secret),
			   siphash(module, module_len, secret), secret);
	row = ndm_table_find(&symbols, &key);
	if (!row && has_room(name_len + module_len + 2, quarters)) {
		row = ndm_table_get(&symbols, &key);
		row->name = add_string(name);
		row->module = add_string(module);
	}
	ndm_count(&symbol_lookups, 1);
	if (!row) {
		ndm_count(&lost_symbols, 1);
		return NDM_SYMBOL_MANY;
	}
	row->retired_ns = 0;
	return row - symbol_row(0);
}

/* Return the symbol for a name, or NDM_SYMBOL_MANY. Does not sleep. */
u16 ndm_symbol_intern(const char *name, const char *module)
{
	return intern(name, module, ALL_QUARTERS);
}

static bool was_init_code(unsigned long address)
{
	const struct missed_load *load;
	bool found = false;

	spin_lock(&missed_loads_lock);
	list_for_each_entry(load, &missed_loads, link)
		found |= address - load->init_start < load->init_size;
	spin_unlock(&missed_loads_lock);
	return found;
}

/* sprint_symbol() gives "name+0x1/0x2 [module]", or else the bare address. */
static struct ndm_location look_up(unsigned long address, unsigned int quarters)
{
	struct ndm_location location = { .symbol = NDM_SYMBOL_NONE };
	static char text[KSYM_SYMBOL_LEN];
	char *rest = text, *name, *offset;

	sprint_symbol(text, address);
	/* This test comes second, since a load may end during the look-up. */
	if (was_init_code(address))
		return location;

	name = strsep(&rest, "+");
	offset = strsep(&rest, "/");
	if (!rest || kstrtou32(offset, 16, &location.offset))
		return location;

	strsep(&rest, "[");
	location.symbol = intern(name, strsep(&rest, "] ") ?: "-", quarters);
	if (location.symbol == NDM_SYMBOL_MANY)
		location.offset = 0;
	return location;
}

static struct ndm_location locate(unsigned long address, unsigned int quarters)
{
	struct cached_address *row;
	u64 key = address;

	row = ndm_table_find(&addresses, &key);
	if (row && (row->location.symbol != NDM_SYMBOL_MANY ||
		    quarters < ALL_QUARTERS))
		return row->location;

	if (addresses.used == addresses.capacity)
		ndm_table_truncate(&addresses, 0);
	row = ndm_table_get(&addresses, &key);
	row->location = look_up(address, quarters);
	return row->location;
}

/* Name an address that a probe saw since the last collection. */
struct ndm_location ndm_locate(unsigned long address)
{
	return locate(address, ALL_QUARTERS);
}

/* Like ndm_locate(), for a frame of a stack. */
u16 ndm_locate_frame(unsigned long address)
{
	return locate(address, FRAME_QUARTERS).symbol;
}

/* Name an older address, unless another module may have taken it since. */
struct ndm_location ndm_locate_at(unsigned long address, u64 seen_ns)
{
	struct ndm_location location = ndm_locate(address);

	if (seen_ns <= last_unload_ns &&
	    strcmp(ndm_symbol_module(location.symbol), "-"))
		return (struct ndm_location){ .symbol = NDM_SYMBOL_NONE };
	return location;
}

const char *ndm_symbol_name(u16 symbol)
{
	return strings + symbol_row(symbol)->name;
}

/* Return the name of a symbol's module, or "-" for built-in code. */
const char *ndm_symbol_module(u16 symbol)
{
	return strings + symbol_row(symbol)->module;
}

u64 ndm_symbol_retired_ns(u16 symbol)
{
	return symbol_row(symbol)->retired_ns;
}

static void set_module_state(const char *name, bool going)
{
	struct symbol *row;

	ndm_table_truncate(&addresses, 0);
	if (going)
		last_unload_ns = ktime_get_ns();

	/*
	 * Retire all of the module's symbols at the same time, so that its drop
	 * rows are folded together. Otherwise a sum over the rows that are left
	 * would fall.
	 */
	ndm_table_for_each(row, &symbols)
		if (!strcmp(strings + row->module, name))
			row->retired_ns = going ? last_unload_ns : 0;
}

/* A module has been loaded or is going, and all its addresses were collected. */
void ndm_symbols_module_changed(const struct module *module, bool going)
{
	set_module_state(module->name, going);
}

/**
 * ndm_symbols_miss_load() - note a load for which nothing could be collected
 * @module: the module, in MODULE_STATE_LIVE
 *
 * The addresses of its init code are unknown until ndm_symbols_catch_up(), so
 * that they do not get the names of whichever module is put there next.
 *
 * Context: may sleep, but does not need the collector's lock.
 * Return: 0 or -ENOMEM.
 */
int ndm_symbols_miss_load(const struct module *module)
{
	struct missed_load *load = ndm_alloc(sizeof(*load));

	if (!load)
		return -ENOMEM;
	ndm_module_init_text(module, &load->init_start, &load->init_size);
	strscpy(load->name, module->name, sizeof(load->name));

	spin_lock(&missed_loads_lock);
	load->time_ns = ktime_get_ns();
	list_add_tail(&load->link, &missed_loads);
	spin_unlock(&missed_loads_lock);
	return 0;
}

static struct missed_load *take_missed_load(u64 by_ns)
{
	struct missed_load *load;

	spin_lock(&missed_loads_lock);
	load = list_first_entry_or_null(&missed_loads, struct missed_load, link);
	if (load && load->time_ns <= by_ns)
		list_del(&load->link);
	else
		load = NULL;
	spin_unlock(&missed_loads_lock);
	return load;
}

/* Every address that a probe saw up to @collected_ns has now been named. */
void ndm_symbols_catch_up(u64 collected_ns)
{
	struct missed_load *load;

	while ((load = take_missed_load(collected_ns))) {
		set_module_state(load->name, false);
		ndm_free(load, sizeof(*load));
	}
}

void ndm_cell_location(struct ndm_text *text, struct ndm_location location)
{
	ndm_text_add(text, "%s", ndm_symbol_name(location.symbol));
	if (location.symbol > NDM_SYMBOL_MANY)
		ndm_text_add(text, "+0x%x", location.offset);
	ndm_cell_end(text);
}

static bool matches(const char *function, const char *pattern)
{
	while (*pattern && *pattern == *function) {
		pattern++;
		function++;
	}
	return *pattern == '*' ||
	       ((!*pattern || *pattern == '|') && (!*function || *function == '.'));
}

/**
 * ndm_function_is() - compare a function's name, less the compiler's suffixes
 * @function: such as "tcp_drop.isra.0"
 * @patterns: one or more, with '|' between them. Each is a name, or the start
 *	of one and a '*'.
 *
 * Return: whether any of them matches.
 */
bool ndm_function_is(const char *function, const char *patterns)
{
	while (!matches(function, patterns)) {
		patterns = strchr(patterns, '|');
		if (!patterns)
			return false;
		patterns++;
	}
	return true;
}

static int symbols_init(void)
{
	strings_used = 0;
	strings = ndm_alloc(STRING_BYTES);
	if (!strings)
		return -ENOMEM;
	if (ndm_table_init(&symbols, MAX_SYMBOLS))
		goto free_strings;
	if (ndm_table_init(&addresses, CACHED_ADDRESSES))
		goto destroy_symbols;

	/* These become NDM_SYMBOL_NONE and NDM_SYMBOL_MANY. */
	ndm_symbol_intern("-", "-");
	ndm_symbol_intern("*", "*");
	return 0;

destroy_symbols:
	ndm_table_destroy(&symbols);
free_strings:
	ndm_free(strings, STRING_BYTES);
	return -ENOMEM;
}

static void symbols_exit(void)
{
	ndm_symbols_catch_up(U64_MAX);
	ndm_table_destroy(&addresses);
	ndm_table_destroy(&symbols);
	ndm_free(strings, STRING_BYTES);
}

struct ndm_component ndm_symbols_component = {
	.counters = NDM_COUNTERS(&symbol_lookups, &lost_symbols),
	.init = symbols_init,
	.exit = symbols_exit,
};
