/* The table of formats. */
#include "tool/report/report.h"

const Format report_formats[] = {
    {"text", report_text, FALSE, FALSE},   {"json", report_json, FALSE, FALSE},
    {"sarif", report_sarif, FALSE, FALSE}, {"markdown", report_markdown, TRUE, FALSE},
    {"html", report_html, TRUE, TRUE},     {0},
};
