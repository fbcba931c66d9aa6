/* SPDX-License-Identifier: GPL-2.0 */
/* What this release knows of the module's tables. */
#ifndef MODEL_COLUMNS_H
#define MODEL_COLUMNS_H

enum column_type {
	COLUMN_UNKNOWN,
	COLUMN_TEXT,
	COLUMN_NUMBER,	/* or "-" or "*" */
	COLUMN_COUNT,	/* always a number */
};

enum column_type column_type(const char *column);
/* The columns that a table cannot do without; NULL if it is not one of ours. */
const char *required_columns(const char *table);

#endif
