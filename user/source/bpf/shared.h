/* SPDX-License-Identifier: GPL-2.0 */
/* Maps a BPF array that has BPF_F_MMAPABLE, whose values are a multiple of eight bytes. */
#ifndef KSPAN_SOURCE_BPF_SHARED_H
#define KSPAN_SOURCE_BPF_SHARED_H

#include <bpf/libbpf.h>
#include <sys/mman.h>

static inline size_t kspan_array_bytes(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

/* Returns NULL on failure. */
static inline void *kspan_array_share(const struct bpf_map *map)
{
	void *at = mmap(NULL, kspan_array_bytes(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			bpf_map__fd(map), 0);

	return at == MAP_FAILED ? NULL : at;
}

static inline void kspan_array_unshare(const struct bpf_map *map, const void *at)
{
	munmap((void *)at, kspan_array_bytes(map));
}

#endif /* KSPAN_SOURCE_BPF_SHARED_H */
