// SPDX-License-Identifier: GPL-2.0
/* Usage: replay TARGET FILE... Gives each file to a fuzz target, with no libFuzzer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "core/macros.h"

static const struct {
	const char *name;
	void (*run)(const uint8_t *data, size_t len);
} targets[] = {
	{ "file", fuzz_file },
	{ "capture", fuzz_capture },
	{ "records", fuzz_records },
	{ "words", fuzz_words },
};

static void replay(size_t target, const char *path)
{
	static uint8_t bytes[64 << 10];
	FILE *file = fopen(path, "r");
	uint8_t *exact;
	size_t len;

	fprintf(stderr, "replaying %s\n", path);
	REQUIRE(file);
	len = fread(bytes, 1, sizeof(bytes), file);
	REQUIRE(feof(file));
	fclose(file);
	/* So that ASan sees a step past its end. */
	exact = malloc(len);
	targets[target].run(memcpy(exact, bytes, len), len);
	free(exact);
}

int main(int argc, char **argv)
{
	for (size_t target = 0; argc > 2 && target < ARRAY_SIZE(targets); target++) {
		if (strcmp(argv[1], targets[target].name) != 0)
			continue;
		for (int i = 2; i < argc; i++)
			replay(target, argv[i]);
		return 0;
	}
	fputs("Usage: replay file|capture|records|words FILE...\n", stderr);
	return 2;
}
