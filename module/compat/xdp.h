/* SPDX-License-Identifier: GPL-2.0 */
/* XDP's tracepoints, as the newest kernel has them. */
#ifndef NDM_COMPAT_XDP_H
#define NDM_COMPAT_XDP_H

#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/netdevice.h>
#include <trace/events/xdp.h>

#include "compat/features.h"

/*
 * NDM_REDIRECT_MAP_PARAMS names the map in the parameters of xdp_redirect_err.
 * Within the probe, NDM_REDIRECT_MAP_TYPE is its type, and NDM_REDIRECT_IS_DIRECT
 * holds if the program gave an ifindex instead.
 */
#ifdef NDM_HAVE_REDIRECT_MAP_TYPE
#define NDM_REDIRECT_MAP_PARAMS	enum bpf_map_type map_type, u32 map_id
#define NDM_REDIRECT_MAP_TYPE	map_type
#define NDM_REDIRECT_IS_DIRECT	(map_type == BPF_MAP_TYPE_UNSPEC && map_id == INT_MAX)
#else
#define NDM_REDIRECT_MAP_PARAMS	const struct bpf_map *map
#define NDM_REDIRECT_MAP_TYPE	(map ? map->map_type : BPF_MAP_TYPE_UNSPEC)
#define NDM_REDIRECT_IS_DIRECT	(!map)
#endif

/* The drops of xdp_devmap_xmit include what the program of the map refused. */
#ifdef NDM_HAVE_DEVMAP_PROGRAM_IN_BATCH
#define NDM_DEVMAP_PROGRAM_IN_BATCH true
#else
#define NDM_DEVMAP_PROGRAM_IN_BATCH false
#endif

#endif
