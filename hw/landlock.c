#include "hw/landlock.h"

#include "tool/base/text.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Debian 12's headers end at version 2 of Landlock's interface. */
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_TO_FILES (LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)
#define ACCESS_TO_DIRECTORIES                                                                                          \
    (LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |                   \
     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |                        \
     LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM)

static void allow(int rules, const char *path, guint64 access)
{
    const struct landlock_path_beneath_attr rule = {
        .allowed_access = g_file_test(path, G_FILE_TEST_IS_DIR) ? access : access & ACCESS_TO_FILES,
        .parent_fd = open(path, O_PATH | O_CLOEXEC)};

    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

void hw_landlock_enter(const GPtrArray *writable)
{
    const long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    const struct landlock_ruleset_attr handled = {
        .handled_access_fs = LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TO_DIRECTORIES |
                             (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) | (version >= 3 ? ACCESS_TRUNCATE : 0)};

    /* Landlock also forbids sudo and mounting, which a test that may write anywhere can have. */
    if (version < 1 || strings_contain(writable, "/"))
        return;

    const int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

    EACH (const char, path, writable)
        allow(rules, path, handled.handled_access_fs);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, rules, 0);
    close(rules);
}
