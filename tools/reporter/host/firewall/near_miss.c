// SPDX-License-Identifier: GPL-2.0
/* The rule that was probably meant to accept what a policy, or a rule like one, dropped. */
#include "host/firewall/suspects.h"

struct hunt {
	struct walk walk;	/* first, for the callbacks */
	struct near_miss found;
};

static void ignore_drop(struct walk *walk, const struct rule *rule, const struct trail *trail,
			const struct packet *packet)
{
}

/* With two, neither is evident. */
static bool note_miss(struct walk *walk, const struct rule *rule)
{
	struct near_miss *found = &((struct hunt *)walk)->found;

	if (found->rule && found->rule != rule) {
		found->rule = NULL;
		return false;
	}
	*found = (struct near_miss){ (struct rule *)rule, walk->run.failed->field };
	return true;
}

bool is_default(const struct rule *rule)
{
	for (const struct op *op = rule->ops; op < rule->ops + rule->nr_ops; op++) {
		struct field field = op->field;

		if (op->kind >= OP_EQUAL && !is_part_of(field, FIELD(in)) &&
		    !is_part_of(field, FIELD(out)) && !is_part_of(field, FIELD(nfproto)) &&
		    !is_part_of(field, FIELD(l4proto)) && !is_part_of(field, FIELD(ct.state)))
			return false;
	}
	return true;
}

struct near_miss find_near_miss(struct ruleset *ruleset, const struct chain *chain,
				const struct packet *dropped)
{
	struct path path = { true, *dropped };
	struct hunt hunt = {
		.walk.run = { ruleset, chain->hook },
		.walk.drops = ignore_drop,
		.walk.misses = note_miss,
		.walk.work_limit = work_limit(ruleset),
	};

	walk_base_chain(&hunt.walk, chain, &path, true);
	return ruleset->lost_track ? (struct near_miss){} : hunt.found;
}
