/* A client's login, which any thread may read while another replaces it. */
#ifndef CLIENT_LOGIN_H
#define CLIENT_LOGIN_H

#include "proto/base.h"

#define MAX_PASS_BYTES 96

struct login {
    symphony_role role; /* 0 if there is none */
    size_t lengths[PARTIES];
    uint8_t passes[PARTIES][MAX_PASS_BYTES];
};

/* Its lock is held for one copy only, and names its process,
 * so the child of a fork can break it. */
struct shared_login {
    _Atomic int holder;
    struct login login;
};

struct login login_load(struct shared_login *shared);
void login_store(struct shared_login *shared, const struct login *login);

#endif
