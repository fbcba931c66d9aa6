/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the tcp source. */
#ifndef NDM_TCP_EVENT_H
#define NDM_TCP_EVENT_H

enum ndm_tcp_event {
	NDM_TCP_RETRANSMIT,
	NDM_TCP_SYNACK_RETRANSMIT,
	NDM_TCP_RESET_SENT,
	NDM_TCP_RESET_RECEIVED,
	NDM_TCP_EVENTS
};

/* Why a segment was sent again. The kernel does not say, but the socket shows it. */
enum ndm_retransmit_reason {
	NDM_RETRANSMIT_RECOVERY,
	NDM_RETRANSMIT_LOSS_PROBE,
	NDM_RETRANSMIT_PATH_MTU,
	NDM_RETRANSMIT_TIMEOUT,
	NDM_RETRANSMIT_BACKOFF,
	NDM_RETRANSMIT_REASONS
};

static inline const char *ndm_tcp_event_name(enum ndm_tcp_event event)
{
	static const char *const names[] = {
		[NDM_TCP_RETRANSMIT] = "retransmit",
		[NDM_TCP_SYNACK_RETRANSMIT] = "synack_retransmit",
		[NDM_TCP_RESET_SENT] = "reset_sent",
		[NDM_TCP_RESET_RECEIVED] = "reset_received",
	};

	return names[event];
}

#endif
