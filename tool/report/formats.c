/* The table of formats. */
#include "tool/report/report.h"

const Format report_formats[] = {
    {"text", report_text, FALSE},        {"json", report_json, FALSE}, {"sarif", report_sarif, FALSE},
    {"markdown", report_markdown, TRUE}, {"html", report_html, TRUE},  {0},
};
