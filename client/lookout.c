#include "client/lookout.h"

#include "client/client.h"

#define LEAST_TIMEOUT_MS 1000

symphony_status lookout_open(const symphony_client *client, symphony_client **lookout)
{
    TRY(symphony_open_token(client, client->token, lookout));
    (*lookout)->timeout_ms = (int)max_size((size_t)client->timeout_ms / 4, LEAST_TIMEOUT_MS);
    return SYMPHONY_OK;
}
