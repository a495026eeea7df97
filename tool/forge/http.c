#include "tool/forge/http.h"

#include "hw/watchdog.h"
#include <curl/curl.h>
#include <dlfcn.h>
#include <string.h>
#include <time.h>

enum { ATTEMPTS = 6, MOST_PAGES = 400, LONGEST_WAIT = 900, CALL_SECONDS = 120, LARGEST_REPLY = 64 * 1024 * 1024 };
enum { MOST_REDIRECTS = 5, SECONDARY_LIMIT_WAIT = 60 };

/* libcurl and the thirty libraries under it would double the start-up time of every command, the hook's too. */
static struct {
    __typeof__(curl_easy_init) *init;
    __typeof__(curl_easy_cleanup) *cleanup;
    __typeof__(curl_easy_perform) *perform;
    __typeof__(curl_easy_strerror) *strerror;
    __typeof__(curl_slist_append) *append;
    __typeof__(curl_slist_free_all) *free_all;
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*get)(CURL *, CURLINFO, ...);
} curl;

typedef struct {
    GString *headers, *body;
    CURLcode code;
    long status;
} Reply;

static gboolean load_curl(GError **error)
{
    void *library = curl.get ? NULL : dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);

#define RESOLVE(member, name) (*(void **)&curl.member = dlsym(library, "curl_" name))
    return curl.get ||
           (library && RESOLVE(init, "easy_init") && RESOLVE(cleanup, "easy_cleanup") &&
            RESOLVE(perform, "easy_perform") && RESOLVE(strerror, "easy_strerror") && RESOLVE(append, "slist_append") &&
            RESOLVE(free_all, "slist_free_all") && RESOLVE(set, "easy_setopt") && RESOLVE(get, "easy_getinfo")) ||
           fail(error, STATUS_OUTSIDE_FAILED, "cannot load libcurl: %s", dlerror());
}

static size_t collect(char *bytes, size_t size, size_t count, void *data)
{
    GString *text = data;

    g_string_append_len(text, bytes, (gssize)(size * count));
    return text->len < LARGEST_REPLY ? size * count : 0;
}

static int is_interrupted(G_GNUC_UNUSED void *data, G_GNUC_UNUSED curl_off_t a, G_GNUC_UNUSED curl_off_t b,
                          G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d)
{
    return hw_interrupted();
}

static void perform(const Forge *forge, const char *method, const char *url, const char *body, Reply *reply)
{
    g_autofree char *authorization = g_strconcat(forge->kind->authorization, forge->token, NULL);
    struct curl_slist *headers = curl.append(NULL, authorization);
    CURL *handle = curl.init();

    headers = curl.append(headers, "Accept: application/json");
    headers = curl.append(headers, "Content-Type: application/json");
    headers = curl.append(headers, "Expect:");
    curl.set(handle, CURLOPT_URL, url);
    curl.set(handle, CURLOPT_CUSTOMREQUEST, method);
    curl.set(handle, CURLOPT_HTTPHEADER, headers);
    curl.set(handle, CURLOPT_USERAGENT, "unskip/" UNSKIP_VERSION);
    curl.set(handle, CURLOPT_TIMEOUT, (long)CALL_SECONDS);
    curl.set(handle, CURLOPT_NOSIGNAL, 1L);
    curl.set(handle, CURLOPT_NOPROGRESS, 0L);
    curl.set(handle, CURLOPT_XFERINFOFUNCTION, is_interrupted);
    curl.set(handle, CURLOPT_WRITEFUNCTION, collect);
    curl.set(handle, CURLOPT_WRITEDATA, g_string_truncate(reply->body, 0));
    curl.set(handle, CURLOPT_HEADERFUNCTION, collect);
    curl.set(handle, CURLOPT_HEADERDATA, g_string_truncate(reply->headers, 0));
    if (body)
        curl.set(handle, CURLOPT_POSTFIELDS, body);
    reply->status = 0;
    reply->code = curl.perform(handle);
    if (reply->code == CURLE_OK)
        curl.get(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    curl.cleanup(handle);
    curl.free_all(headers);
}

static char *header_value(const Reply *reply, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, NULL);
    Match match;

    return pattern_find(pattern, reply->headers->str, reply->headers->len, 0, &match) ? match_text(&match, "value")
                                                                                      : NULL;
}

/* Seconds to wait before trying again, or a negative number if that would not help. */
static double retry_delay(const Reply *reply, guint attempt)
{
    g_autofree char *after = header_value(reply, "(?im)^retry-after: *(?<value>\\d+)");
    g_autofree char *reset = header_value(reply, "(?im)^(?:x-)?ratelimit-reset: *(?<value>\\d+)");
    g_autofree char *spent = header_value(reply, "(?im)^(?:x-)?ratelimit-remaining: *(?<value>0)\\b");
    const gboolean secondary = strcasestr(reply->body->str, "secondary rate limit") != NULL;
    const gboolean limited = reply->status == 429 || (reply->status == 403 && (after || spent || secondary));

    if (limited && after)
        return g_ascii_strtod(after, NULL);
    /* GitHub asks for a minute, and longer each time. The reset that it sends along is the primary limit's. */
    if (limited && secondary && !spent)
        return SECONDARY_LIMIT_WAIT << attempt;
    if (limited && reset)
        return MAX(0, g_ascii_strtod(reset, NULL) - (double)time(NULL)) + 1;
    /* For a moment after a push, Gitea answers 404 about the branch, and after the first push about all of it. */
    return limited || reply->status == 0 || reply->status == 404 || reply->status >= 500 ? 0.25 * (1 << attempt) : -1;
}

static void perform_patiently(const Forge *forge, const char *method, const char *url, const char *body, Reply *reply)
{
    for (guint attempt = 1;; attempt++) {
        perform(forge, method, url, body, reply);

        const double delay = retry_delay(reply, attempt - 1);
        if (delay < 0 || delay > LONGEST_WAIT || attempt == ATTEMPTS)
            break;
        if (reply->status == 429 || reply->status == 403)
            diagnose("the forge's rate limit is reached; waiting %.0f s", delay);
        if (!hw_sleep(delay))
            break;
    }
}

/* The API's scheme, host and port, followed by `path`. */
static char *url_on_forge(const Forge *forge, const char *path)
{
    const char *host = strstr(forge->api, "//");
    const int origin = host ? (int)(host + 2 - forge->api) + (int)strcspn(host + 2, "/") : 0;

    return g_strdup_printf("%.*s%s", origin, forge->api, path);
}

/* Where a redirect leads, or NULL if the reply is none. */
static char *redirect_of(const Forge *forge, const Reply *reply)
{
    const gboolean redirects =
        reply->status == 301 || reply->status == 302 || reply->status == 307 || reply->status == 308;
    g_autofree char *location = redirects ? header_value(reply, "(?im)^location: *(?<value>[!-~]+)") : NULL;

    return location && *location == '/' ? url_on_forge(forge, location) : g_steal_pointer(&location);
}

/* A renamed repository answers with a redirect. The request is sent again as it was, and never to another host. */
static gboolean perform_following(Forge *forge, const char *method, const char *url, const char *body, Reply *reply,
                                  GError **error)
{
    g_autofree char *home = url_on_forge(forge, "/");

    perform_patiently(forge, method, url, body, reply);
    for (guint hops = 0; hops < MOST_REDIRECTS; hops++) {
        g_autofree char *location = redirect_of(forge, reply);

        if (!location)
            break;
        if (!g_str_has_prefix(location, home))
            return fail(error, STATUS_OUTSIDE_FAILED,
                        "%s %s: it has moved to %s, where the token is not sent\n"
                        "  help: if that is the forge's new address, give it in `bot.api_url`",
                        method, url, location);
        forge->moved = TRUE;
        perform_patiently(forge, method, location, body, reply);
    }
    return TRUE;
}

static json_t *call_url(Forge *forge, const char *method, const char *url, const json_t *body, char **next,
                        GError **error)
{
    g_autoptr(GString) headers = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *payload = body ? json_dumps(body, 0) : NULL;
    Reply reply = {headers, text, CURLE_OK, 0};

    if (!load_curl(error) || !perform_following(forge, method, url, payload, &reply, error))
        return NULL;
    forge->status = reply.status;
    if (next)
        *next = header_value(&reply, "(?im)^link:.*<\\w+://[^/>]+(?<value>/[^>]*)>; *rel=\"next\"");

    json_t *answer = reply.status / 100 == 2 ? json_loadb(text->str, text->len, 0, NULL) : NULL;
    if (answer || reply.status == 204)
        return answer ? answer : json_null();
    g_string_replace(text, forge->token, "***", 0);

    g_autofree char *said = text_line(text->str, 300);
    if (reply.code != CURLE_OK)
        fail(error, STATUS_OUTSIDE_FAILED, "%s %s: %s", method, url, curl.strerror(reply.code));
    else
        fail(error, STATUS_OUTSIDE_FAILED, "%s %s: status %ld: %s%s", method, url, reply.status, said,
             reply.status == 401 || reply.status == 403 || reply.status == 404
                 ? "\n  help: check the token, its rights to this repository and its rate limit"
                 : "");
    return NULL;
}

json_t *http_call(Forge *forge, const char *method, const char *path, json_t *body, GError **error)
{
    g_autofree char *url = g_strconcat(forge->api, path, NULL);
    json_t *answer = call_url(forge, method, url, body, NULL, error);

    json_decref(body);
    return answer;
}

gboolean http_send(Forge *forge, const char *method, const char *path, json_t *body, GError **error)
{
    g_autoptr(json_t) answer = http_call(forge, method, path, body, error);

    return answer != NULL;
}

void http_send_extra(Forge *forge, const char *what, const char *path, json_t *body)
{
    g_autoptr(GError) error = NULL;

    if (!http_send(forge, "POST", path, body, &error))
        diagnose("warning: the %s were not set: %s", what, error->message);
}

json_t *http_list(Forge *forge, const char *path, GError **error)
{
    g_autoptr(json_t) all = json_array();
    g_autofree char *url = g_strconcat(forge->api, path, NULL);

    for (guint page = 0; page < MOST_PAGES; page++) {
        g_autofree char *next = NULL;
        g_autoptr(json_t) items = call_url(forge, "GET", url, NULL, &next, error);

        if (!items)
            return NULL;
        if (json_array_extend(all, items) != 0)
            break;
        if (!next)
            return g_steal_pointer(&all);
        /* Only the link's path is taken, so the token never goes to another host. */
        g_free(url);
        url = url_on_forge(forge, next);
    }
    fail(error, STATUS_OUTSIDE_FAILED, "GET %s: the answer is not a list that ends", url);
    return NULL;
}

static const json_t *member_at(const json_t *object, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);

    for (char **key = keys; *key; key++)
        object = json_object_get(object, *key);
    return object;
}

const char *json_text_at(const json_t *object, const char *path)
{
    const char *text = json_string_value(member_at(object, path));

    return text ? text : "";
}

gint64 json_whole(const json_t *object, const char *path)
{
    return json_integer_value(member_at(object, path));
}

gint64 json_time_at(const json_t *object, const char *path)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(json_text_at(object, path), NULL);

    return time ? g_date_time_to_unix(time) : 0;
}

json_t *json_strings(char *const *texts)
{
    json_t *array = json_array();

    for (; *texts; texts++)
        json_array_append_new(array, json_string(*texts));
    return array;
}
