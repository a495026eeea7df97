#include "tool/base/error.h"

#include "tool/base/progress.h"
#include "tool/base/text.h"

static GQuark domain(void)
{
    return g_quark_from_static_string("unskip");
}

gboolean fail(GError **error, Status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain(), (int)status, format, arguments));
    va_end(arguments);
    return FALSE;
}

Status error_status(const GError *error)
{
    if (error->domain == domain())
        return (Status)error->code;
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
        g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_ISDIR))
        return STATUS_BAD_INPUT;
    return STATUS_OUTSIDE_FAILED;
}

void diagnose(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = text_printable(message);
    progress_write(shown);
}
