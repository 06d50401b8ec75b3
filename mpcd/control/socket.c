#include "mpcd/control/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <nng/protocol/pubsub0/pub.h>
#include <nng/protocol/pubsub0/sub.h>
#include <nng/protocol/reqrep0/rep.h>
#include <nng/protocol/reqrep0/req.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "proto/text.h"

/* Batches of lines that may wait for a slow reader. Beyond these, the live view drops some. */
#define AUDIT_BACKLOG 4096

static const struct {
    const char *suffix;
    int (*open_to_listen)(nng_socket *socket);
    int (*open_to_dial)(nng_socket *socket);
} SOCKETS[] = {
    [SOCKET_REQUESTS] = {"", nng_rep0_open, nng_req0_open},
    [SOCKET_AUDIT] = {".audit", nng_pub0_open, nng_sub0_open},
};

/* A socket's path has only 107 bytes, so its folder is named by a descriptor, which stays open. */
static symphony_status url_of(const struct config *config, enum control_socket which,
                              char url[PATH_MAX])
{
    TRY(path_beside(config->control, ".", url));

    int folder = open(url, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return fail(SYMPHONY_E_UNAVAILABLE, "cannot reach %s: %s", config->control,
                    strerror(errno));
    snprintf(url, PATH_MAX, "ipc:///proc/self/fd/%d/%s%s", folder, basename(config->control),
             SOCKETS[which].suffix);
    return SYMPHONY_OK;
}

symphony_status socket_listen(const struct config *config, enum control_socket which,
                              nng_socket *socket)
{
    char url[PATH_MAX];

    TRY(url_of(config, which, url));
    int error = SOCKETS[which].open_to_listen(socket);
    if (error == 0 && which == SOCKET_AUDIT)
        error = nng_socket_set_int(*socket, NNG_OPT_SENDBUF, AUDIT_BACKLOG);
    if (error == 0)
        error = nng_listen(*socket, url, NULL, 0);
    return error == 0 ? SYMPHONY_OK
                      : fail(SYMPHONY_E_SYSTEM, "cannot listen on %s: %s", config->control,
                             nng_strerror(error));
}

void sockets_remove(const struct config *config)
{
    for (size_t i = 0; i < COUNT_OF(SOCKETS); i++) {
        char path[PATH_MAX + 8];

        snprintf(path, sizeof path, "%s%s", config->control, SOCKETS[i].suffix);
        unlink(path);
    }
}

symphony_status socket_dial(const struct config *config, enum control_socket which,
                            nng_socket *socket)
{
    char url[PATH_MAX];

    TRY(url_of(config, which, url));
    int error = SOCKETS[which].open_to_dial(socket);
    if (error == 0 && which == SOCKET_AUDIT)
        error = nng_socket_set(*socket, NNG_OPT_SUB_SUBSCRIBE, "", 0);
    if (error == 0 && which == SOCKET_AUDIT)
        error = nng_socket_set_int(*socket, NNG_OPT_RECVBUF, AUDIT_BACKLOG);
    if (error == 0)
        error = nng_dial(*socket, url, NULL, 0);
    if (error == 0)
        return SYMPHONY_OK;
    return fail(SYMPHONY_E_UNAVAILABLE,
                "no daemon answers on %s (%s): is mpcd running, and are you root or its user?",
                config->control, nng_strerror(error));
}
