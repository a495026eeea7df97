/* JSON over HTTP to a forge, with paging, rate limits and bounded retries. Private to tool/forge. */
#pragma once
#include "tool/base/error.h"
#include "tool/base/json.h"
#include "tool/forge/forge.h"

/* `path` follows the API's address. It takes over `body`, which may be NULL. Returns NULL unless the status is 2xx. */
json_t *http_call(Forge *forge, const char *method, const char *path, json_t *body, GError **error);

/* The same, for a call whose answer is of no interest. */
gboolean http_send(Forge *forge, const char *method, const char *path, json_t *body, GError **error);

/* The items of all pages of a list. */
json_t *http_list(Forge *forge, const char *path, GError **error);

/* The string at a path such as "head.sha"; "" if there is none. */
const char *json_text_at(const json_t *object, const char *path);
gint64 json_whole(const json_t *object, const char *path);
/* A time in ISO 8601, as seconds since 1970; 0 if there is none. */
gint64 json_time_at(const json_t *object, const char *path);
json_t *json_strings(char *const *texts);

/* Labels and reviewers are no reason to lose a pull request: a failure is only a warning. */
void http_send_extra(Forge *forge, const char *what, const char *path, json_t *body);
