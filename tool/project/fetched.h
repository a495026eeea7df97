/* Dependencies that CMake's FetchContent downloads and patches. It never applies a patch again that has changed. */
#pragma once

/* Call it before each build. Every such dependency under `build` that is older than its patch in `source` is then
 * unpacked and patched anew. */
void fetched_refresh(const char *source, const char *build);
