/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The three jobs of kspan-instrument. Each takes the arguments after its name, and gives a status.
 */
#ifndef KSPAN_BUILD_MODES_H
#define KSPAN_BUILD_MODES_H

/* Edits source files, as its manual page says. */
int instrument_files(char **args);

/* --build CHOICES... -- COMMAND: is "kspan build". */
int run_build(char **args);

/* --compile CHOICES ROOT COMPILER...: stands before the compiler in such a build. */
int run_compiler(char **args);

#endif /* KSPAN_BUILD_MODES_H */
