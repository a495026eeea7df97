#include "tool/cli/provenance.h"

#include "tool/forge/forge.h"
#include "tool/sites/site.h"

/* Git may have turned the line ends into CRLF on the way to the working tree. */
static gboolean has_same_lines(GBytes *committed, GBytes *scanned)
{
    gsize size = 0;
    gsize length = 0;
    const char *bytes = g_bytes_get_data(scanned, &length);
    const char *text = committed ? g_bytes_get_data(committed, &size) : NULL;
    gsize at = 0;

    for (gsize i = 0; i < length; i++) {
        if (at < size && text[at] == bytes[i])
            at++;
        else if (bytes[i] != '\r')
            return FALSE;
    }
    return at == size;
}

static void add_changed_files(Provenance *provenance, const Repo *repo, const git_oid *commit,
                              const GPtrArray *decisions)
{
    const Source *last = NULL;

    EACH (const Decision, decision, decisions) {
        const Source *source = decision->finding->site->source;
        g_autoptr(GBytes) committed = source != last ? repo_file(repo, commit, source->path) : NULL;

        if (source != last && !has_same_lines(committed, source->bytes))
            interned_append(provenance->changed, intern(source->path));
        last = source;
    }
}

static void add_forge(Provenance *provenance, const Cli *cli)
{
    g_autofree char *remote = repo_setting(cli->repo, interned("remote.%s.url", config_remote(cli->config)));
    const ForgePages pages = remote ? forge_pages(&cli->config->forge, remote) : (ForgePages){0};

    if (pages.repository)
        provenance->repository = pages.repository;
    provenance->url = pages.home;
    provenance->commits_url = pages.commits;
    if (pages.files && provenance->commit)
        provenance->files_url = interned("%s%s/", pages.files, provenance->commit);
}

Provenance provenance_of(const Cli *cli, const GPtrArray *decisions)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *day = g_date_time_format(now, "%F");
    g_autofree char *directory = g_path_get_basename(cli->root);
    Provenance provenance = {.repository = intern(directory), .day = intern(day), .changed = g_ptr_array_new()};
    git_oid commit = cli->swept;

    if (cli->repo && (!git_oid_is_zero(&commit) || repo_resolve(cli->repo, "HEAD", &commit, NULL))) {
        provenance.commit = intern(git_oid_tostr_s(&commit));
        add_changed_files(&provenance, cli->repo, &commit, decisions);
    }
    if (cli->repo && cli->config)
        add_forge(&provenance, cli);
    return provenance;
}

void provenance_clear(Provenance *provenance)
{
    g_clear_pointer(&provenance->changed, g_ptr_array_unref);
}
