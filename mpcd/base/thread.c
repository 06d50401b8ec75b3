#include "mpcd/base/thread.h"

#include <pthread.h>
#include <string.h>

symphony_status start_thread(void *(*body)(void *), void *argument, const char *name)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);

    if (error != 0)
        return fail(SYMPHONY_E_SYSTEM, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return SYMPHONY_OK;
}
