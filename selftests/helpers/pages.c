// SPDX-License-Identifier: GPL-2.0
/* Packets whose data lies at a physical address that we know. */
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "traffic.h"

#define PAGEMAP_FRAME_MASK ((1ULL << 55) - 1)

static unsigned long long physical_address(const void *page)
{
	int fd = MUST(open("/proc/self/pagemap", O_RDONLY));
	long size = getpagesize();
	uint64_t entry;

	MUST(pread(fd, &entry, sizeof(entry),
		   (uintptr_t)page / size * sizeof(entry)));
	close(fd);
	return (entry & PAGEMAP_FRAME_MASK) * size;
}

/* Memory that was never written is the zero page, in the kernel's image. */
static void *get_page(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	if (option("node", -1) >= 0) {
		unsigned long nodes = 1UL << option("node", -1);

		MUST(syscall(SYS_mbind, page, 1, MPOL_BIND, &nodes,
			     8 * sizeof(nodes), 0));
	}
	if (!option("zero", 0))
		*page = 1;
	return page;
}

static void run_splice(char **args)
{
	struct address to = make_address(args[0], number(args[1]));
	struct iovec data = { get_page(), option("size", 1000) };
	int fd = client_socket(&to, SOCK_DGRAM), ends[2];

	MUST(connect(fd, &to.any, to.len));
	MUST(pipe(ends));
	while (next_round()) {
		MUST(vmsplice(ends[1], &data, 1, 0));
		MUST(splice(ends[0], NULL, fd, NULL, data.iov_len, 0));
	}
	printf("%llx\n", physical_address(data.iov_base));
}

DEFINE_MODE(splice, 2, "ADDR PORT [size=1000] [node=] [zero=] " ROUNDS "\n"
	    "\tSend datagrams whose fragment is a page of ours; print its address.")
