/* Runs a fuzz target on the files given, without libFuzzer. */
#include "tests/fuzz/common.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;

        g_assert_true(g_file_get_contents(argv[i], &bytes, &size, NULL));
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    g_print("%s: %d inputs replayed\n", argv[0], argc - 1);
    return 0;
}
