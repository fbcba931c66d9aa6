/* SPDX-License-Identifier: GPL-2.0 */
/* What happened to devices, from the history's table "device_events". */
#ifndef MODEL_DEVICE_EVENTS_H
#define MODEL_DEVICE_EVENTS_H

#include "model/history.h"

/*
 * The event that came with an onset in the step that begins at @onset, at the
 * place that the row @place names, or NULL.
 */
const struct row *event_at_onset(const struct history *history, uint64_t onset,
				 const struct row *place);
/* "eth0 lost its carrier" */
const char *event_words(const struct row *event);
/* An object, or null for NULL. */
void json_event(const char *key, const struct history *history, const struct row *event);

#endif
