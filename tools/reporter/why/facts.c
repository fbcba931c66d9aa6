// SPDX-License-Identifier: GPL-2.0
/* From the name of a fact to its topic, and to its value for a suspect. */
#include "why/topic.h"

const struct topic *const topics[] = {
#define TOPIC(name) &name##_topic,
#include "why/topics/list.def"
#undef TOPIC
	NULL
};

/* Visits one array of every topic. @name is the member that ends the array. */
#define for_each_declared(it, array, name) \
	for (const struct topic *const *topic = topics; *topic; topic++) \
		for (it = (*topic)->array; it && it->name; it++)

static bool is_named(const char *declared, const char *name, size_t len)
{
	return !strncmp(declared, name, len) && !declared[len];
}

static const struct relation *find_relation(const char *name, size_t len)
{
	const struct relation *relation;

	for_each_declared(relation, relations, name)
		if (*relation->name == *name && is_named(relation->name, name, len))
			return relation;
	return NULL;
}

static const struct fact_family *find_family(const char *name, size_t len)
{
	const struct fact_family *family;

	for_each_declared(family, families, prefix)
		if (*family->prefix == *name && is_named(family->prefix, name, len))
			return family;
	return NULL;
}

static const struct fact *find_fact(const char *name, size_t len)
{
	const struct fact *found;

	for_each_declared(found, facts, name)
		if (*found->name == *name && is_named(found->name, name, len))
			return found;
	return NULL;
}

const struct relation *relation_named(const char *name)
{
	return find_relation(name, strlen(name));
}

bool reference_named(struct reference *reference, const char *name)
{
	size_t len = strcspn(name, ".");

	*reference = (struct reference){};
	if (!name[len]) {
		reference->fact = find_fact(name, len);
		return reference->fact;
	}
	reference->member = name + len + 1;
	reference->family = find_family(name, len);
	reference->relation = find_relation(name, len);
	return reference->family || reference->relation;
}

const struct row_list *relation_rows(const struct relation *relation,
				     const struct suspect *suspect)
{
	const struct row *row;

	if (relation->list)
		return relation->list(suspect);
	row = relation->find(suspect);
	return row ? row_list_add(NULL, row) : NULL;
}

static const struct row *relation_row(const struct relation *relation,
				      const struct suspect *suspect)
{
	if (relation == suspect->listing)
		return suspect->listed;
	return relation->list ? first_row(relation->list(suspect)) :
				relation->find(suspect);
}

/* An empty list may only mean that nothing was read, so its length is unknown. */
static const char *count_rows(const struct row_list *list)
{
	uint64_t count = 0;

	for_each_in_list(item, list)
		count++;
	return count ? number_cell(count) : "-";
}

const char *reference_value(const struct reference *reference,
			    const struct suspect *suspect)
{
	if (reference->fact)
		return reference->fact->get(suspect);
	if (reference->family)
		return reference->family->get(suspect, reference->member);
	if (streq(reference->member, "count"))
		return count_rows(relation_rows(reference->relation, suspect));
	return cell(relation_row(reference->relation, suspect), reference->member);
}

const char *fact(const struct suspect *suspect, const char *name)
{
	struct reference reference;

	if (!reference_named(&reference, name))
		return "-";
	return reference_value(&reference, suspect);
}

const struct row *related_row(const struct suspect *suspect, const char *name)
{
	const struct relation *relation = relation_named(name);

	return relation ? relation_row(relation, suspect) : NULL;
}

const char *number_cell(uint64_t value)
{
	return strf("%" PRIu64, value);
}

const char *sum_cell(const struct suspect *suspect, const char *table,
		     const struct row_list *list, const char *column)
{
	uint64_t sum = 0, value;

	if (!snapshot_has(suspect->evidence->snapshot, table))
		return "-";
	for_each_in_list(item, list) {
		if (!parse_u64(cell(item->row, column), &value))
			return "-";
		sum = add_u64(sum, value);
	}
	return number_cell(sum);
}
