/* What the fuzz targets share. */
#pragma once
#include "tool/scan/scan.h"
#include "tool/syntax/source.h"
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* All built-in packs. */
const Rules *fuzz_rules(void);

/* The bytes as a C++ source, lexed. */
Source *fuzz_source(GBytes *bytes);
