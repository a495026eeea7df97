/* Starts libgit2, with the settings that hold for every repository. */
#include "tool/git/repo.h"

#include <dlfcn.h>

static _Thread_local gboolean is_starting;

/* A libgit2 that is built with Mbed TLS, as Debian 12's is, calls this as it starts, and decoding the system's
 * certificates takes longer than the hook's own work. unskip opens no connection through libgit2, so that call is left
 * out; libgit2 then trusts no server. Any other caller gets the real function. */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
    return is_starting ? 0 : ((__typeof__(&mbedtls_x509_crt_parse_file))dlsym(RTLD_NEXT, __func__))(chain, path);
}

static gpointer start(G_GNUC_UNUSED gpointer unused)
{
    /* None changes what unskip reads. They come with partial clones, sparse checkouts and the repo tool. */
    static const char *extensions[] = {"partialclone", "worktreeconfig", "preciousobjects"};

    is_starting = TRUE;
    git_libgit2_init();
    is_starting = FALSE;
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)1024 * 1024);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)32 * 1024 * 1024);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    return NULL;
}

void repo_start(void)
{
    static GOnce once = G_ONCE_INIT;

    g_once(&once, start, NULL);
}
