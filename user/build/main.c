// SPDX-License-Identifier: GPL-2.0
#include "build/modes.h"
#include "build/support.h"

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--build")) {
		speaker = "kspan";
		return run_build(argv + 2);
	}
	if (argc > 4 && !strcmp(argv[1], "--compile")) {
		speaker = "kspan";
		return run_compiler(argv + 2);
	}
	return instrument_files(argv + !!argc);
}
