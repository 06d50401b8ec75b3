#include "report/report.h"

#include <stdarg.h>

struct report report_to(FILE *out, bool as_json)
{
    return (struct report){out, as_json, as_json ? json_object() : NULL};
}

void report_say(struct report *report, const char *format, ...)
{
    va_list arguments;

    if (!report->out || report->as_json)
        return;
    va_start(arguments, format);
    vfprintf(report->out, format, arguments);
    va_end(arguments);
}

/* Each of these three functions of jansson releases the value if there is nowhere to put it. */
void report_set(struct report *report, const char *name, json_t *value)
{
    report->failed |= json_object_set_new(report->fields, name, value) != 0;
}

void report_join(struct report *report, json_t *object)
{
    report->failed |= json_object_update_new(report->fields, object) != 0;
}

void report_add(struct report *report, const char *name, json_t *item)
{
    report->failed |= json_array_append_new(json_object_get(report->fields, name), item) != 0;
}

symphony_status report_end(struct report *report, symphony_status status)
{
    if (!report->as_json)
        return status;
    if (report->failed && status == SYMPHONY_OK)
        status = out_of_memory();
    report_set(report, "error", status == SYMPHONY_OK ? json_null() : json_text(failure_text()));
    TRY(write_json(report->out, report->fields));
    return status;
}
