#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The fuzzers' seeds, and every input that once found a fault.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

corpus=$KSPAN_ROOT/selftests/fuzz/corpus

check "any file reads alike from a pipe, and backwards" replay file "$corpus"/file/*
check "any capture gives well-formed output" replay capture "$corpus"/capture/*
check "any records are decoded within their bounds" replay records "$corpus"/records/*
check "durations and selectors agree with their references" replay words "$corpus"/words/*
finish
