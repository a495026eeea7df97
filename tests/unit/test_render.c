/* From changes to the bytes of a cleanup, in a real repository, for a change that comes from no finding. */
#include "hw/process.h"
#include "tool/sweep/execute/execute.h"

#define SOURCE "TEST(S, A) { Run(); }\\nTEST(S, B) { Run(); }\\n"

static Member add_insertion(SweepInput *input, const char *id, guint offset, const char *text)
{
    Change *change = change_new(id);

    change->file = intern("t.cc");
    change->span = (Span){offset, offset};
    change->text = text;
    sweep_input_add(input, change);
    return (Member){.change = change->id};
}

static void test_a_file_without_findings_is_edited(void)
{
    g_autofree char *root = g_dir_make_tmp("unskip-XXXXXX", NULL);
    const char *const script[] = {"sh", "-c",
                                  "git init -q && printf '" SOURCE "' >t.cc && git add . && "
                                  "git -c user.name=T -c user.email=t@localhost -c commit.gpgsign=false commit -qm t",
                                  NULL};
    int status = 1;

    g_spawn_sync(root, (char **)script, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    g_assert_cmpint(status, ==, 0);

    g_autoptr(Repo) repo = repo_open(root, NULL);
    g_autoptr(Config) config = config_load(NULL, NULL);
    g_autoptr(SweepInput) input = sweep_input_new(config);
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_autoptr(Job) job = job_new(PURPOSE_REWRITE, NULL);
    g_autoptr(Observation) observation = observation_new(job);
    Workspace workspace = {.repo = repo, .directories.source = root};
    const Member picked = add_insertion(input, "b", 30, "DISABLED_");

    add_insertion(input, "a", 8, "DISABLED_");
    g_assert_true(repo_resolve(repo, "HEAD", &workspace.commit, NULL));

    g_autoptr(GPtrArray) edits = render_cleanup(&(Executor){.input = input, .workspace = &workspace},
                                                g_array_append_val(members, picked), observation);
    g_assert_cmpuint(edits->len, ==, 1);

    const FileEdit *edit = edits->pdata[0];
    g_autofree char *text = g_strndup(g_bytes_get_data(edit->after, NULL), g_bytes_get_size(edit->after));
    g_assert_cmpstr(text, ==, "TEST(S, A) { Run(); }\nTEST(S, DISABLED_B) { Run(); }\n");
    g_assert_true(edit->changes->len == 1 && edit->changes->pdata[0] == picked.change);
    hw_remove_tree(root);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/render/a-file-without-findings-is-edited", test_a_file_without_findings_is_edited);
    return g_test_run();
}
