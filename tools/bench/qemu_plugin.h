/* SPDX-License-Identifier: GPL-2.0 */
/* What events.c uses of QEMU's plugin interface, whose header Debian does not ship. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct block;
struct instruction;

#define NO_REGISTERS		0

size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *insn);
size_t qemu_plugin_insn_data(const struct instruction *insn, void *to, size_t len);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*call)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct instruction *insn,
					    void (*call)(unsigned int, void *),
					    int registers, void *data);

#endif
