/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a filter asks about. Other reports show the rows of the place that it
 * names. "why" takes the victim's side, and adds what was lost elsewhere on the
 * host on its way to or from that place.
 */
#ifndef WHY_SCOPE_H
#define WHY_SCOPE_H

#include "why/suspect.h"

bool is_in_scope(const struct suspect *suspect);
/* Whether a suspect that has no flow, and so is not in scope, could belong there. */
bool may_be_in_scope(const struct suspect *suspect);
/* Whether the filter's place has addresses that traffic elsewhere can bear. */
bool scope_has_addresses(const struct evidence *evidence);

#endif
