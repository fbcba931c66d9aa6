// SPDX-License-Identifier: GPL-2.0
#include "core/symbols.c"
#include "support.h"

static void addresses_get_names(struct kunit *test)
{
	unsigned long function = (unsigned long)ndm_symbol_intern;
	struct ndm_location location;

	/* objtool objects to a constant that points into a function. */
	OPTIMIZER_HIDE_VAR(function);
	ndm_test_use(test, &ndm_symbols_component);
	location = ndm_locate(function + 8);
	KUNIT_EXPECT_STREQ(test, ndm_symbol_name(location.symbol),
			   "ndm_symbol_intern");
	KUNIT_EXPECT_STREQ(test, ndm_symbol_module(location.symbol),
			   (const char *)THIS_MODULE->name);
	EXPECT_NUMBER(test, location.offset, 8);

	location = ndm_locate((unsigned long)netif_receive_skb);
	KUNIT_EXPECT_STREQ(test, ndm_symbol_module(location.symbol), "-");
	EXPECT_NUMBER(test, ndm_locate((unsigned long)test).symbol,
		      NDM_SYMBOL_NONE);
}

static void an_old_address_in_a_module_is_not_trusted(struct kunit *test)
{
	unsigned long ours = (unsigned long)ndm_symbol_intern;
	unsigned long built_in = (unsigned long)netif_receive_skb;
	u64 seen_ns = ktime_get_ns();
	u16 symbol;

	ndm_test_use(test, &ndm_symbols_component);
	symbol = ndm_locate(ours).symbol;
	ndm_symbols_module_changed(THIS_MODULE, true);

	KUNIT_EXPECT_STREQ(test, ndm_symbol_name(symbol), "ndm_symbol_intern");
	KUNIT_EXPECT_TRUE(test, ndm_symbol_retired_ns(symbol) >= seen_ns);
	EXPECT_NUMBER(test, ndm_locate_at(ours, seen_ns).symbol, NDM_SYMBOL_NONE);
	KUNIT_EXPECT_TRUE(test, ndm_locate_at(built_in, seen_ns).symbol);

	ndm_symbols_module_changed(THIS_MODULE, true);
	ndm_symbols_module_changed(THIS_MODULE, false);
	EXPECT_NUMBER(test, ndm_symbol_retired_ns(symbol), 0);
}

static void init_code_is_unknown_until_collected(struct kunit *test)
{
	struct module *module = ndm_test_alloc(test, sizeof(*module));
	unsigned long reused = (unsigned long)netif_receive_skb;
	struct missed_load *load;
	u64 before_ns;
	u16 symbol;

	ndm_test_use(test, &ndm_symbols_component);
	strscpy(module->name, "reloaded", sizeof(module->name));
	symbol = ndm_symbol_intern("its_function", module->name);
	ndm_symbols_module_changed(module, true);

	before_ns = ktime_get_ns() - 1;
	ASSERT_NUMBER(test, ndm_symbols_miss_load(module), 0);
	load = list_first_entry(&missed_loads, struct missed_load, link);
	load->init_start = reused;
	load->init_size = 1;

	ndm_symbols_catch_up(before_ns);
	EXPECT_NUMBER(test, ndm_locate(reused).symbol, NDM_SYMBOL_NONE);
	KUNIT_EXPECT_TRUE(test, ndm_locate((unsigned long)netif_rx).symbol);

	ndm_symbols_catch_up(ktime_get_ns());
	KUNIT_EXPECT_STREQ(test, ndm_symbol_name(ndm_locate(reused).symbol),
			   "netif_receive_skb");
	EXPECT_NUMBER(test, ndm_symbol_retired_ns(symbol), 0);
}

static void too_many_names_are_counted(struct kunit *test)
{
	char name[16];
	u16 last = 0;
	int i;

	ndm_test_use(test, &ndm_symbols_component);
	for (i = 0; i < MAX_SYMBOLS; i++) {
		snprintf(name, sizeof(name), "f%d", i);
		last = ndm_symbol_intern(name, "m");
	}
	EXPECT_NUMBER(test, last, NDM_SYMBOL_MANY);
	EXPECT_NUMBER(test, ndm_counter_read(&lost_symbols), 2);
	KUNIT_EXPECT_STREQ(test, ndm_symbol_name(ndm_symbol_intern("f7", "m")),
			   "f7");
}

static void stacks_leave_room_for_locations(struct kunit *test)
{
	unsigned long address = (unsigned long)netif_receive_skb;
	char name[16];

	ndm_test_use(test, &ndm_symbols_component);
	while (has_room(0, FRAME_QUARTERS)) {
		snprintf(name, sizeof(name), "f%u", symbols.used);
		ndm_symbol_intern(name, "m");
	}
	EXPECT_NUMBER(test, ndm_locate_frame(address), NDM_SYMBOL_MANY);
	KUNIT_EXPECT_STREQ(test, ndm_symbol_name(ndm_locate(address).symbol),
			   "netif_receive_skb");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(addresses_get_names),
	KUNIT_CASE(an_old_address_in_a_module_is_not_trusted),
	KUNIT_CASE(init_code_is_unknown_until_collected),
	KUNIT_CASE(too_many_names_are_counted),
	KUNIT_CASE(stacks_leave_room_for_locations),
	{}
};

NDM_SUITE(symbols);
