/* SPDX-License-Identifier: GPL-2.0 */
/* A fuzzer asserts what must hold for any input, beside the sanitizers. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* libFuzzer's own way to change an input, for a mutator to call. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#endif
