/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_PART_H
#define NDM_PART_H

struct ndm_text;

/**
 * struct ndm_part - the life cycle of one piece of the module
 * @init: set up; on failure it leaves nothing behind
 * @exit: undo @init
 * @collect: move what the probes recorded into the merged tables
 * @reset: empty the merged tables, just after a @collect
 * @status: add lines to the status file
 *
 * All are optional and may sleep. The last three run under the collector's
 * lock. Parts run in the order of main.c's list, and exit in reverse.
 */
struct ndm_part {
	int (*init)(void);
	void (*exit)(void);
	void (*collect)(void);
	void (*reset)(void);
	void (*status)(struct ndm_text *text);
};

#endif
