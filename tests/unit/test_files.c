/* What is read from, and done to, small trees of files. */
#include "hw/process.h"
#include "tool/base/secrets.h"
#include "tool/project/preset_secrets.h"
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void put(const char *root, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autofree char *directory = g_path_get_dirname(path);

    g_assert_cmpint(g_mkdir_with_parents(directory, 0777), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static const char *preset_with(const char *variable, const char *value, const char *include)
{
    return interned("\uFEFF{\"include\": [\"%s\"], \"testPresets\": [{\"environment\": {\"%s\": \"%s\"}}]}", include,
                    variable, value);
}

static void test_secrets_are_found_through_every_macro_of_an_include(void)
{
    g_autofree char *root = g_dir_make_tmp("unskip-XXXXXX", NULL);
    g_autoptr(Config) config = config_load(NULL, NULL);

    g_setenv("PRESET_HOME", "mine", TRUE);
    put(root, "CMakePresets.json", preset_with("SHARED", "for-everybody", "missing.json"));
    put(root, "CMakeUserPresets.json", preset_with("A", "first-secret", "${sourceDir}/$penv{PRESET_HOME}/b.json"));
    put(root, "mine/b.json", preset_with("B", "second-secret", "${fileDir}/${hostSystemName}.json"));
    put(root, "mine/Linux.json", preset_with("C", "third-secret", "../CMakePresets.json"));
    preset_secrets_add(config, root);
    g_assert_cmpstr(secrets_masked("first-secret second-secret third-secret for-everybody"), ==,
                    "{env:A} {env:B} {env:C} for-everybody");
    hw_remove_tree(root);
}

static void test_a_tree_with_locked_directories_is_removed(void)
{
    /* Modes do not bind root. */
    const gboolean stepped_down = seteuid(NOBODY) == 0;
    g_autofree char *root = g_strdup("/tmp/unskip-XXXXXX");

    put(g_mkdtemp(root), "read-only/closed/file", "");
    g_assert_cmpint(chmod(interned("%s/read-only/closed", root), 0), ==, 0);
    g_assert_cmpint(chmod(interned("%s/read-only", root), 0500), ==, 0);
    hw_remove_tree(root);
    g_assert_false(g_file_test(root, G_FILE_TEST_EXISTS));
    g_assert_true(!stepped_down || seteuid(getuid()) == 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/files/secrets-of-included-presets", test_secrets_are_found_through_every_macro_of_an_include);
    g_test_add_func("/files/locked-directories", test_a_tree_with_locked_directories_is_removed);
    return g_test_run();
}
