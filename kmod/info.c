// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/string.h>

#include "calibrate.h"
#include "clock.h"
#include "info.h"
#include "memory.h"
#include "stream.h"

void kspan_describe(struct kspan_info *info)
{
	info->abi = KSPAN_ABI;
	info->features = KSPAN_FEATURE_STREAM;
	strscpy_pad(info->version, KSPAN_VERSION, sizeof(info->version));
	info->nr_cpus = nr_cpu_ids;
	kspan_calibrate_describe(info);
	kspan_clock_describe(info);
	kspan_memory_describe(info);
	kspan_stream_describe(info);
}
