#include "provider/provider.h"

#include <stdarg.h>

static void raise_error(const struct provider *provider, symphony_status status, const char *format,
                        ...)
{
    va_list arguments;

    va_start(arguments, format);
    provider->new_error(provider->core);
    provider->set_error(provider->core, status, format, arguments);
    va_end(arguments);
}

int report(const struct provider *provider, symphony_status status)
{
    if (status != SYMPHONY_OK)
        raise_error(provider, status, "%s", failure_text());
    return status == SYMPHONY_OK;
}

symphony_status provider_client(struct provider *provider, symphony_client **client)
{
    if (!provider->client) {
        symphony_client *opened = NULL, *none = NULL;

        TRY(symphony_open(provider->config, &opened));
        if (!atomic_compare_exchange_strong(&provider->client, &none, opened))
            symphony_close(opened);
    }
    *client = provider->client;
    return SYMPHONY_OK;
}
