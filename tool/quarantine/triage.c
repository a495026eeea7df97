/* Sorts failing tests into those that get a workaround and those that are left. */
#include "tool/quarantine/triage.h"

#include "tool/comments/comments.h"
#include <string.h>

static void failure_free(gpointer data)
{
    Failure *failure = data;

    g_array_unref(failure->seen);
    g_array_unref(failure->raises);
    g_free(failure);
}

static void traits_clear(gpointer traits)
{
    g_ptr_array_unref(((Traits *)traits)->tags);
}

Triage *triage_new(const Config *config, const Repo *repo, const git_oid *commit, const GPtrArray *paths,
                   GError **error)
{
    g_autoptr(Triage) triage = g_new0(Triage, 1);

    *triage = (Triage){.config = config,
                       .repo = repo,
                       .paths = paths,
                       .files = test_files_new(config, repo, commit, error),
                       .targets = g_array_new(FALSE, FALSE, sizeof(Traits)),
                       .failures = g_ptr_array_new_with_free_func(failure_free),
                       .left = seen_tests_new()};
    g_array_set_clear_func(triage->targets, traits_clear);
    return triage->files ? g_steal_pointer(&triage) : NULL;
}

void triage_free(Triage *triage)
{
    g_ptr_array_unref(triage->failures);
    g_array_unref(triage->targets);
    g_array_unref(triage->left);
    g_clear_pointer(&triage->files, test_files_free);
    g_free(triage);
}

/* A target that no configuration names is known to other machines by its tags alone. */
void triage_take_targets(Triage *triage, const Config *config)
{
    EACH (const HwTarget, target, config->targets) {
        g_autofree char *tags = g_strjoinv(" ", target->tags);
        const gboolean is_nameless = target->is_added && config->targets->len == 1 && *tags;
        Traits traits = {intern(target->name),      intern(is_nameless ? tags : target->name),
                         intern(target->build),     intern(target->guard),
                         intern(target->skip_with), strings_new()};

        for (char **tag = target->tags; *tag; tag++) {
            strings_add(traits.tags, *tag);
            if (!g_str_equal(*tag, "x86"))
                wording_add_platforms(config->rules, *tag, traits.tags);
        }
        g_array_append_val(triage->targets, traits);
    }
}

Failure *triage_add(Triage *triage, const char *name, const TestFile *file, const Test *test)
{
    Failure *failure = g_new0(Failure, 1);

    *failure = (Failure){.name = intern(name),
                         .file = file,
                         .test = test,
                         .seen = seen_tests_new(),
                         .raises = g_array_new(FALSE, FALSE, sizeof(Raise)),
                         .remedy = REMEDY_SWITCH_OFF};
    g_ptr_array_add(triage->failures, failure);
    return failure;
}

void triage_leave(Triage *triage, const SeenTest *seen, const char *why, const char *help)
{
    SeenTest left = *seen;

    left.why_left = why;
    left.help = help;
    if (!seen_tests_find(triage->left, seen))
        g_array_append_val(triage->left, left);
}

void triage_give_up(Triage *triage, Failure *failure, const char *why, const char *help)
{
    failure->remedy = REMEDY_NONE;
    triage->incomplete = TRUE;
    EACH_IN (const SeenTest, seen, failure->seen)
        if (seen_test_is_treatable(seen))
            triage_leave(triage, seen, why, help);
}

const SeenTest *failure_first(const Failure *failure)
{
    EACH_IN (const SeenTest, seen, failure->seen)
        if (seen_test_is_treatable(seen))
            return seen;
    return &g_array_index(failure->seen, SeenTest, 0);
}

static gboolean is_instance_of(const SeenTest *other, const SeenTest *seen, const Failure *failure)
{
    if (!failure->test)
        return other->suite == seen->suite && other->test == seen->test;
    /* A program says where each test is. A result file may give the place of a failure instead. */
    if (other->suite && other->file && seen->file)
        return other->file == seen->file &&
               (other->test == seen->test ||
                (other->line == seen->line && name_is_of_test(other->test, failure->name)));
    return other->test == seen->test ||
           (name_is_of_test(other->instance, failure->name) && other->runner == seen->runner);
}

/* In results, what follows a title and a slash is a section, which cannot be switched off by itself. */
static void add_instance(Failure *failure, SeenTest instance)
{
    const gboolean has_sections =
        !instance.suite && (g_strcmp0(instance.runner, "catch2") == 0 || g_strcmp0(instance.runner, "doctest") == 0);
    const char *section = has_sections && strlen(instance.instance) > strlen(failure->name)
                              ? strchr(instance.instance + strlen(failure->name), '/')
                              : NULL;

    if (section)
        instance.instance = interned("%.*s", (int)(section - instance.instance), instance.instance);

    SeenTest *known = seen_tests_find(failure->seen, &instance);
    if (!known)
        g_array_append_val(failure->seen, instance);
    else if (seen_test_is_treatable(&instance) && !seen_test_is_treatable(known))
        *known = instance;
}

static Failure *failure_of_test(Triage *triage, const SeenTest *seen)
{
    const Declaration found = test_files_find(triage->files, seen);

    if (!found.file || found.is_ambiguous) {
        triage->incomplete = TRUE;
        triage_leave(
            triage, seen, found.file ? "several tests have this name" : "no source declares a test of this name",
            found.file ? "add its workaround by hand"
                       : "if a macro declares it, name that under `tests` in a rule pack; else mend it by hand");
        return NULL;
    }
    if (!text_is_under(triage->paths, found.file->source->path)) {
        triage_leave(triage, seen, "it is outside the paths that were given", "give its file too");
        return NULL;
    }
    EACH (Failure, failure, triage->failures)
        if (failure->test == found.test)
            return failure;
    return triage_add(triage, found.test->key, found.file, found.test);
}

static Failure *failure_of_model(Triage *triage, const SeenTest *seen)
{
    EACH (Failure, failure, triage->failures)
        if (!failure->test && failure->name == seen->test && failure_first(failure)->suite == seen->suite)
            return failure;

    const HwSuite *suite = config_suite(triage->config, seen->suite);
    const Finding *sibling = suite ? spelling_of_entry(triage, suite) : NULL;

    if (!sibling) {
        triage->incomplete = TRUE;
        triage_leave(triage, seen, "its suite has no list with an entry that could serve as a model",
                     "list this one by hand; later ones are then listed like it");
        return NULL;
    }

    Failure *failure = triage_add(triage, seen->test, test_files_get(triage->files, sibling->file), NULL);
    failure->sibling = sibling;
    return failure;
}

void triage_admit(Triage *triage, const SeenTest *seen, const GArray *all)
{
    if (seen->conduct == CONDUCT_FAILS_AFTER_ANOTHER)
        triage_leave(triage, seen, "it passes by itself, so the fault lies between tests, and neither is touched",
                     "make the earlier test undo what it changes");
    else if (seen->conduct == CONDUCT_FAILS_ALONE)
        triage_leave(triage, seen, "it passes as the project runs it, so it is not touched",
                     "let it set up what it needs by itself");
    else if (seen->conduct == CONDUCT_LACKS_BACKEND)
        triage_leave(triage, seen, "its backend did not start, which is no fault of the test's", BACKEND_HELP);
    if (!seen_test_is_treatable(seen))
        return;

    Failure *failure = (seen->is_model ? failure_of_model : failure_of_test)(triage, seen);
    if (!failure)
        return;
    add_instance(failure, *seen);
    EACH_IN (const SeenTest, other, all)
        if (!seen_test_is_treatable(other) && is_instance_of(other, seen, failure))
            add_instance(failure, *other);
}
