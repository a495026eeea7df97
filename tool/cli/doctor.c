/* `unskip doctor`: tries the configuration's devices, builds, suites and forge. */
#include "tool/sweep/doctor.h"
#include "tool/cli/sweeping.h"

static void say(const char *line, gpointer cli)
{
    cli_say(cli, "%s", line);
}

static void check_forge(const Cli *cli, Doctor *doctor, GHashTable *secrets)
{
    g_autoptr(GError) error = NULL;

    g_autoptr(Forge) forge = sweeping_forge(cli, secrets, &error);
    const ForgeSettings *settings = &cli->config->forge;

    if (!forge && !settings->kind && !settings->api_url && !settings->token_env)
        cli_say(cli, "-     forge: not set up; only `unskip bot` needs one");
    else if (forge && forge->kind->probe(forge, &error))
        doctor_tell(doctor, forge->kind->name, NULL, forge->repository);
    else
        doctor_tell(doctor, "forge", error->message, "check the `bot` settings and the token");
}

static gboolean run(Cli *cli, GError **error)
{
    g_autoptr(GHashTable) secrets = NULL;
    g_autoptr(Workspace) workspace = sweeping_open(cli, &secrets, error);
    g_autoptr(GHashTable) unchanged = overlay_new();

    if (!workspace || !repo_resolve(cli->repo, "HEAD", &workspace->commit, error) ||
        !workspace_sync(workspace, unchanged, error))
        return FALSE;

    g_autoptr(Scan) scan = sweep_scan_commit(cli->config, cli->repo, &workspace->commit, error);
    Doctor doctor = {cli->config, workspace, cli->no_build, say, cli, FALSE};
    if (!scan)
        return FALSE;

    g_autofree char *count =
        g_strdup_printf("%u workaround%s in HEAD", scan->findings->len, plural(scan->findings->len));
    doctor_tell(&doctor, cli->config->file ? cli->config->file : "no " CONFIG_NAME, NULL, count);
    if (!doctor_check(&doctor, scan->findings, error))
        return FALSE;
    check_forge(cli, &doctor, secrets);
    cli->status = doctor.failed ? STATUS_OUTSIDE_FAILED : STATUS_DONE;
    return !hw_interrupted() || fail(error, STATUS_INTERRUPTED, "interrupted");
}

const Command command_doctor = {
    "doctor",
    "",
    "Try each target, build, suite and the forge, and say what to mend.",
    "  unskip doctor\n"
    "  unskip doctor --no-build        only reaches the devices and the forge",
    0,
    0,
    run,
};
