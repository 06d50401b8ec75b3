#include "tests/ledger/machines.h"

struct members machines(unsigned hosts)
{
    struct members members = {.hosts = hosts};

    FOR_EACH_HOST (host, hosts)
        memcpy(members.identities[host], world.host[host].settings.signer.identity,
               PUBLIC_KEY_BYTES);
    return members;
}

void machine_add(unsigned number)
{
    struct host *host = &world.host[number];

    trace("host %u is a new machine", number);
    world.hosts |= host_bit(number);
    host->number = host->settings.self = number;
    host->settings.lease_seconds = LEASE_SECONDS;
    host_renew(number);
}

void machine_remove(unsigned number)
{
    trace("host %u is switched off for good", number);
    FOR_EACH_HOST (other, world.host[number].cut)
        link_cut(number, other, false);
    host_stop(number);
    memory_disk_wipe(&world.host[number].disk);
    world.hosts &= ~host_bit(number);
}

void configure(unsigned hosts, unsigned members)
{
    FOR_EACH_HOST (host, hosts)
        world.host[host].settings.configured = machines(members);
}

symphony_status want_members(unsigned host, unsigned members)
{
    struct members wanted = machines(members);

    host_wake(host);
    TRY(ledger_consent_members(world.host[host].ledger, &wanted,
                               &(struct whereabouts){"newcomer.example:7000"}));
    configure(host_bit(host), members);
    return SYMPHONY_OK;
}

symphony_status want_refounding(unsigned host, unsigned members)
{
    struct members wanted = machines(members);

    host_wake(host);
    TRY(ledger_consent_refounding(world.host[host].ledger, &wanted, host_status(host).root));
    configure(host_bit(host), members);
    return SYMPHONY_OK;
}
