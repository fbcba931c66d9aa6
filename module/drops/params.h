/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NDM_DROPS_PARAMS_H
#define NDM_DROPS_PARAMS_H

int ndm_drop_params_apply(void);

#endif
