#include "client/login.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static void lock(struct shared_login *shared)
{
    for (int self = getpid(); atomic_exchange(&shared->holder, self) == self;)
        sched_yield();
}

struct login login_load(struct shared_login *shared)
{
    lock(shared);

    struct login login = shared->login;
    shared->holder = 0;
    return login;
}

void login_store(struct shared_login *shared, const struct login *login)
{
    lock(shared);
    shared->login = *login;
    shared->holder = 0;
}
