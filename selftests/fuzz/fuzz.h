/* SPDX-License-Identifier: GPL-2.0 */
/* The fuzz targets. Each takes any bytes, and aborts if a property fails. */
#ifndef KSPAN_FUZZ_H
#define KSPAN_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void fuzz_file(const uint8_t *data, size_t len);
void fuzz_capture(const uint8_t *data, size_t len);
void fuzz_records(const uint8_t *data, size_t len);
void fuzz_words(const uint8_t *data, size_t len);

/* libFuzzer's interface, which has no header for C. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t len, size_t room);

/* The tool's own main(). */
int kspan_main(int argc, char **argv);

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);

/* Each returns a descriptor, to be closed, from which @data can be read. */
int fuzz_as_file(const void *data, size_t len);
int fuzz_as_pipe(const void *data, size_t len);

bool fuzz_is_utf8(const char *text);

/* Whether @text is UTF-8 with no control character but newlines. */
bool fuzz_is_printable(const char *text);

/* Whether @text is nothing but JSON values, end to end. */
bool fuzz_is_json(const char *text);

#endif /* KSPAN_FUZZ_H */
