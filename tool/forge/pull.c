/* A pull request, as any forge tells of it. */
#include "tool/forge/forge.h"

Pull *pull_new(gint64 number, PullState state, const char *url, const char *title, const char *body, const char *head)
{
    Pull *pull = g_new0(Pull, 1);

    *pull = (Pull){number, state, g_strdup(url), g_strdup(title), g_strdup(body), g_strdup(head), 0};
    return pull;
}

void pull_free(Pull *pull)
{
    g_free(pull->url);
    g_free(pull->title);
    g_free(pull->body);
    g_free(pull->head_commit);
    g_free(pull);
}
