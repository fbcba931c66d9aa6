// SPDX-License-Identifier: GPL-2.0
/* One list, since on 5.10 each use of this macro defines the module's init. */
#include <linux/module.h>

#include "support.h"

kunit_test_suites(&ndm_table_suite, &ndm_cpu_table_suite, &ndm_text_suite,
		  &ndm_registry_suite, &ndm_iface_table_suite, &ndm_symbols_suite,
		  &ndm_sampler_suite, &ndm_buckets_suite, &ndm_classes_suite,
		  &ndm_path_mtu_suite, &ndm_bypass_suite, &ndm_cpu_log_suite,
		  &ndm_rows_suite, &ndm_headers_suite, &ndm_filter_suite,
		  &ndm_flow_details_suite,
		  &ndm_rare_suite, &ndm_reasons_suite,
		  &ndm_call_path_suite, &ndm_clock_suite,
		  &ndm_tally_suite, &ndm_history_suite, &ndm_history_files_suite,
		  &ndm_glance_suite, &ndm_device_events_suite,
		  &ndm_tcp_suite,
		  &ndm_top_suite, &ndm_tracker_suite, &ndm_recorder_suite,
		  &ndm_histogram_suite, &ndm_completion_suite, &ndm_iomem_suite);

MODULE_DESCRIPTION("KUnit suites of netdropmon");
MODULE_LICENSE("GPL");
