// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/string_helpers.h>

#include "core/summary.c"
#include "core/text.c"
#include "support.h"

static void expect_text(struct kunit *test, struct ndm_text *text,
			const char *want)
{
	EXPECT_NUMBER(test, ndm_text_finish(text), 0);
	add_byte(text, '\0');
	KUNIT_EXPECT_STREQ(test, (const char *)text->data, want);
	ndm_text_free(text);
}

static void names_are_escaped(struct kunit *test)
{
	static const struct {
		const char *name;
		bool keep_spaces;
		const char *want;
	} names[] = {
		{ "eth0", false, "eth0" },
		{ "", false, "-" },
		{ "-", false, "\\x2d" },
		{ "*", true, "\\x2a" },
		{ "a-*", false, "a-*" },
		{ "a b\\", false, "a\\x20b\\x5c" },
		{ "e\"\x1b[1m\xff\x7f\n", false, "e\"\\x1b[1m\\xff\\x7f\\x0a" },
		{ " System RAM\t ", true, "\\x20System RAM\\x09\\x20" },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		struct ndm_text text = {};

		ndm_text_add_escaped(&text, names[i].name, names[i].keep_spaces);
		expect_text(test, &text, names[i].want);
	}
}

static void a_long_name_is_cut_between_escapes(struct kunit *test)
{
	static const char *const names[][2] = {
		{ "0123456789", "0123456789" },
		{ "0123456789a", "0123456..." },
		{ "012\033456789", "012\\x1b..." },
		{ "0123\03356789", "0123..." },
		{ "012345\033789", "012345..." },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		struct ndm_text text = {};

		EXPECT_NUMBER(test, ndm_text_add_cut(&text, names[i][0], 10),
			      strlen(names[i][1]));
		expect_text(test, &text, names[i][1]);
	}
}

static void summary_cells_keep_their_width(struct kunit *test)
{
	struct ndm_text text = {};
	int bit;

	for (bit = 0; bit < 64; bit++) {
		ndm_summary_count(&text, U64_MAX >> bit);
		ndm_summary_wait(&text, U64_MAX >> bit);
		ndm_summary_age(&text, (U64_MAX >> bit) / NSEC_PER_SEC);
		EXPECT_NUMBER(test, text.len, 3 * 8);
		text.len = 0;
	}
	ndm_summary_count(&text, 9999999);
	ndm_summary_count(&text, 12345678);
	ndm_summary_wait(&text, 48200000);
	ndm_summary_age(&text, 0);
	ndm_summary_age(&text, 6 * 3600);
	expect_text(test, &text, "9999999     12M    48ms      0s      6h ");
}

static void the_kernel_can_unescape_any_name(struct kunit *test)
{
	int round, i;

	for (round = 0; round < 300; round++) {
		struct ndm_text text = {};
		char name[IFNAMSIZ] = {};

		for (i = ndm_test_below(IFNAMSIZ - 1); i >= 0; i--)
			name[i] = 1 + ndm_test_below(255);
		ndm_text_add_escaped(&text, name, false);
		for (i = 0; i < text.len; i++)
			KUNIT_EXPECT_TRUE(test, isascii(text.data[i]) &&
					  isgraph(text.data[i]));
		add_byte(&text, '\0');
		string_unescape_inplace(text.data, UNESCAPE_HEX);
		expect_text(test, &text, name);
	}
}

static void columns_are_aligned(struct kunit *test)
{
	struct ndm_text text = {};

	ndm_text_header(&text, "N DEV NAME");
	ndm_cell_u64(&text, 1234);
	ndm_cell_name(&text, "lo");
	ndm_cell(&text, "System RAM");
	ndm_cell_u64_if(&text, false, 0);
	ndm_cell_name(&text, "bridge0");
	ndm_cell(&text, "x");
	expect_text(test, &text,
		    "   N DEV     NAME\n1234 lo      System RAM\n   - bridge0 x\n");
}

static void a_large_table_is_whole(struct kunit *test)
{
	struct ndm_text text = {};
	int i;

	ndm_text_header(&text, "NUMBER");
	for (i = 0; i < 5000; i++)
		ndm_cell_u64(&text, i);
	ASSERT_NUMBER(test, ndm_text_finish(&text), 0);
	EXPECT_NUMBER(test, text.len, 5001 * 7);
	EXPECT_NUMBER(test, memcmp(text.data + 5000 * 7, "  4999\n", 7), 0);
	ndm_text_free(&text);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(names_are_escaped),
	KUNIT_CASE(a_long_name_is_cut_between_escapes),
	KUNIT_CASE(summary_cells_keep_their_width),
	KUNIT_CASE(the_kernel_can_unescape_any_name),
	KUNIT_CASE(columns_are_aligned),
	KUNIT_CASE(a_large_table_is_whole),
	{}
};

NDM_SUITE(text);
