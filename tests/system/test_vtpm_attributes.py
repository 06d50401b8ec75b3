"""Each command that takes a keyed hash or a symmetric key, beside stock swtpm.

The objects have every combination of the attributes that say what an object is for and where it may
go, and come into the TPM in every way. One of the other attributes is flipped in each, at random.
"""

import hashlib
import hmac
import itertools
from dataclasses import dataclass

import pytest
from sampling import EVERYTHING, dice
from tpms import (
    CC,
    DECRYPT,
    FIXED,
    GENERATED,
    NULL,
    OWNER,
    RESTRICTED,
    SESSION,
    SIGN,
    STORAGE_TEMPLATE,
    USABLE,
    Refusal,
    beside_stock,
    sized,
    split_sized,
    u16,
    u32,
)

FIXED_TPM, ST_CLEAR, FIXED_PARENT, USER_WITH_AUTH, ADMIN_WITH_POLICY = 2, 4, 0x10, 0x40, 0x80
NO_DA, ENCRYPTED_DUPLICATION, X509_SIGN = 0x400, 0x800, 1 << 19
COMBINED = [FIXED_TPM, FIXED_PARENT, GENERATED, ENCRYPTED_DUPLICATION, RESTRICTED, DECRYPT, SIGN]
FLIPPED = [0, ST_CLEAR, USER_WITH_AUTH, ADMIN_WITH_POLICY, NO_DA, X509_SIGN]

# The type, its parameters, and the length of a secret. Without a scheme it may exceed a block.
KINDS = [
    ("keyedhash", u16("null"), 20),
    ("keyedhash", u16("null"), 100),
    ("keyedhash", u16("hmac", "sha256"), 64),
    ("keyedhash", u16("xor", "sha256", 0x22), 32),
    ("symcipher", u16("aes", 128, "null"), 16),
    ("symcipher", u16("aes", 256, "cfb"), 32),
    ("symcipher", u16("aes", 128, "cmac"), 16),
]

DERIVATION_TEMPLATE = "keyedhash", RESTRICTED | DECRYPT, u16("xor", "sha256", 0x22)
PARENTS = {"fixed": 0x81000001, "movable": 0x81000002}
DERIVATION_PARENTS = {"fixed": 0x81000003, "movable": 0x81000004}
PERSISTENT, ENDORSEMENT, INDEX, PASSWORD = 0x81000005, 0x4000000B, 0x1500001, 0x40000009
ECC_PARENT = 0x81000006
SEED, TEXT, NOTHING = bytes(range(32)), b"thirty-two bytes of plain text..", sized(b"")
HMAC = u16("hmac", "sha256")
MAY_MOVE = hashlib.sha256(bytes(32) + u32(CC["PolicyCommandCode"], CC["Duplicate"])).digest()


class Code(str):
    """The response code of a refusal."""


@dataclass
class Case:
    kind: str
    parameters: bytes
    attributes: int
    value: bytes

    def public(self, unique=NOTHING, name_hash="sha256"):
        head = u16(self.kind, name_hash) + u32(self.attributes) + sized(MAY_MOVE)
        return sized(head + self.parameters + unique)

    def bound_public(self):
        if self.attributes & RESTRICTED and self.attributes & DECRYPT:
            return self.public(sized(hmac.digest(SEED, self.value, "sha256")))
        return self.public(sized(hashlib.sha256(SEED + self.value).digest()))

    def sensitive(self):
        return sized(u16(self.kind) + NOTHING + sized(SEED) + sized(self.value))

    def creation(self):
        return sized(NOTHING + sized(b"" if self.attributes & GENERATED else self.value))


SEALED = Case("keyedhash", u16("null"), USABLE, TEXT)


def ask(tpm, name, handles, authorised, parameters=b"", session=PASSWORD):
    """The parameters of the response. The first handles are `authorised`, with no password."""
    sessions = (u32(session) + bytes(5)) * authorised
    body = u32(*handles) + (u32(len(sessions)) + sessions if authorised else b"") + parameters
    response = tpm.send(
        u16(0x8002 if authorised else 0x8001) + u32(10 + len(body), CC[name]) + body
    )
    if code := int.from_bytes(response[6:10], "big"):
        raise Refusal(code)
    return (
        response[14 : 14 + int.from_bytes(response[10:14], "big")] if authorised else response[10:]
    )


# ---- The ways in. Each gives a handle. ----


def primary(tpm, case):
    body = case.creation() + case.public() + NOTHING + u32(0)
    return tpm.call("CreatePrimary", body, OWNER, gives_handle=True)


def created_loaded(tpm, case, parent):
    return tpm.call("CreateLoaded", case.creation() + case.public(), parent, gives_handle=True)


def created(tpm, case, parent):
    response = tpm.call("Create", case.creation() + case.public() + NOTHING + u32(0), parent)
    private, rest = split_sized(response)
    return tpm.load_blob(parent, sized(private), sized(split_sized(rest)[0]))


def imported(tpm, case, parent):
    private = tpm.import_plain(parent, case.bound_public(), case.sensitive())
    return tpm.load_blob(parent, private, case.bound_public())


def derived(tpm, case, parent):
    body = sized(NOTHING + sized(sized(b"label") + NOTHING)) + case.public(NOTHING * 2)
    return tpm.call("CreateLoaded", body, parent, gives_handle=True)


def with_changed_password(tpm, case, parent):
    old = created(tpm, case, parent)
    private = ask(tpm, "ObjectChangeAuth", [old, parent], 1, NOTHING)
    public = split_sized(ask(tpm, "ReadPublic", [old], 0))[0]
    tpm.flush(old)
    return tpm.load_blob(parent, private, sized(public))


def external(tpm, sensitive, public):
    return tpm.call("LoadExternal", sensitive + public + u32(NULL), gives_handle=True)


def persistent(tpm, case):
    loaded = created(tpm, case, PARENTS["fixed"])
    ask(tpm, "EvictControl", [OWNER, loaded], 1, u32(PERSISTENT))
    tpm.flush(loaded)
    return PERSISTENT


def under(way, parent):
    return lambda tpm, case: way(tpm, case, parent)


WAYS = {
    "primary": primary,
    "primary by CreateLoaded": under(created_loaded, OWNER),
    "external": lambda tpm, case: external(tpm, case.sensitive(), case.bound_public()),
    "nameless": lambda tpm, case: external(tpm, case.sensitive(), case.public(name_hash="null")),
    "public alone": lambda tpm, case: external(tpm, NOTHING, case.bound_public()),
    "swapped": lambda tpm, case: tpm.swap(created(tpm, case, PARENTS["fixed"])),
    "persistent": persistent,
}
WAYS |= {f"derived, {name}": under(derived, each) for name, each in DERIVATION_PARENTS.items()}
WAYS |= {
    f"{way.__name__}, {name}": under(way, parent)
    for way in (created, created_loaded, imported, with_changed_password)
    for name, parent in PARENTS.items()
}


# ---- The commands ----


class Trial:
    """One loaded object. Its secret is `value`, or is None where each TPM makes its own."""

    def __init__(self, tpm, key, value):
        self.tpm, self.key, self.value = tpm, key, value

    def shown(self, output):
        return output if self.value else len(output)

    def plainly(self, name, parameters=b"", authorised=1, before=(), after=()):
        return ask(self.tpm, name, [*before, self.key, *after], authorised, parameters)

    def same_output(self, *words, **options):
        return self.shown(self.plainly(*words, **options))

    def same_length(self, *words, **options):
        return len(self.plainly(*words, **options))

    def sequence(self, name):
        sequence = self.tpm.start(self.key, name)
        self.tpm.update(sequence, TEXT)
        return self.shown(self.tpm.complete(sequence, TEXT))

    def sign(self, message, scheme=HMAC):
        """With a ticket, which a restricted key needs."""
        digest_and_ticket = ask(
            self.tpm, "Hash", [], 0, sized(message) + u16("sha256") + u32(OWNER)
        )
        digest, ticket = split_sized(digest_and_ticket)
        return self.plainly("Sign", sized(digest) + scheme + ticket)

    def signature(self, message, right):
        digest = hashlib.sha256(message).digest()
        if not right:
            return HMAC + digest
        return (
            HMAC + hmac.digest(self.value, digest, "sha256") if self.value else self.sign(message)
        )

    def verify(self, right):
        return self.tpm.verify(self.key, hashlib.sha256(TEXT).digest(), self.signature(TEXT, right))

    def policy_signed(self, right):
        parameters = NOTHING * 3 + u32(0) + self.signature(u32(0), right)
        return self.plainly("PolicySigned", parameters, 0, after=[self.tpm.start_session()])

    def policy_secret(self):
        return self.plainly("PolicySecret", NOTHING * 3 + u32(0), after=[self.tpm.start_session()])

    def attest(self, name, parameters=b"", creation=b"", **options):
        """The statement has a clock in it, so the signature is checked and not compared."""
        response = self.plainly(name, NOTHING + creation + HMAC + parameters, **options)
        statement, signature = split_sized(response)
        return signature == self.signature(statement, True) if self.value else len(signature)

    def certify_creation(self):
        body = SEALED.creation() + SEALED.public() + NOTHING + u32(0)
        response = self.tpm.call("CreatePrimary", body, OWNER)
        _, rest = split_sized(response[4:])
        digest, rest = split_sized(split_sized(rest)[1])
        ticket = rest[:6] + sized(split_sized(rest[6:])[0])
        made = (set(self.tpm.loaded()) - {self.key}).pop()
        return self.attest("CertifyCreation", ticket, sized(digest), after=[made])

    def rewrap(self):
        """From no parent to this one."""
        return len(
            self.plainly("Rewrap", sized(SEALED.sensitive()) + sized(TEXT) + NOTHING, before=[NULL])
        )

    def duplicate(self, inner):
        """With no new parent and no inner key, the result is the sensitive area in the clear."""
        session = self.tpm.start_session()
        ask(self.tpm, "PolicyCommandCode", [session], 0, u32(CC["Duplicate"]))
        target = ECC_PARENT if inner else NULL
        parameters = sized(TEXT[:16]) + u16("aes", 128, "cfb") if inner else NOTHING + u16("null")
        response = ask(self.tpm, "Duplicate", [self.key, target], 1, parameters, session)
        return len(response), bool(self.value) and self.value in response

    def as_parent(self):
        return self.tpm.unseal(created(self.tpm, SEALED, self.key))

    def as_derivation_parent(self):
        child = Case("keyedhash", HMAC, USABLE | SIGN | FIXED_PARENT, b"")
        return self.shown(self.tpm.mac(derived(self.tpm, child, self.key), "null", TEXT))

    def as_importer(self):
        return self.tpm.unseal(imported(self.tpm, SEALED, self.key))


def command(method, *words, **options):
    return lambda trial: method(trial, *words, **options)


POINT, IV = sized(sized(TEXT) * 2), sized(TEXT[:16])
BLOBS = sized(TEXT) + NOTHING
COMMANDS = {
    "Unseal": command(Trial.same_output, "Unseal"),
    "ReadPublic": command(Trial.same_length, "ReadPublic", authorised=0),
    "Sign": lambda trial: trial.shown(trial.sign(TEXT)),
    "Sign by its scheme": lambda trial: trial.shown(trial.sign(TEXT, u16("null"))),
    "Sign as RSA does": lambda trial: trial.shown(trial.sign(TEXT, u16(0x14, "sha256"))),
    "PolicySecret": Trial.policy_secret,
    "Certify": command(Trial.attest, "Certify", authorised=2, before=[PARENTS["fixed"]]),
    "being certified": command(
        Trial.same_length, "Certify", NOTHING + u16("null"), 2, after=[NULL]
    ),
    "CertifyCreation": Trial.certify_creation,
    "Quote": command(Trial.attest, "Quote", u32(0)),
    "GetTime": command(Trial.attest, "GetTime", authorised=2, before=[ENDORSEMENT]),
    "GetCommandAuditDigest": command(
        Trial.attest, "GetCommandAuditDigest", authorised=2, before=[ENDORSEMENT]
    ),
    "GetSessionAuditDigest": lambda trial: trial.attest(
        "GetSessionAuditDigest", authorised=2, before=[ENDORSEMENT], after=[audited(trial.tpm)]
    ),
    "NV_Certify": command(
        Trial.attest, "NV_Certify", u16(8, 0), authorised=2, after=[OWNER, INDEX]
    ),
    "CertifyX509": command(
        Trial.same_length, "CertifyX509", NOTHING + HMAC + NOTHING, 2, before=[PARENTS["fixed"]]
    ),
    "salting a session": lambda trial: bool(trial.tpm.start_session(trial.key, TEXT)),
    "binding a session": lambda trial: bool(trial.tpm.start_session(bound=trial.key)),
    "Create": Trial.as_parent,
    "CreateLoaded": Trial.as_derivation_parent,
    "Import": Trial.as_importer,
    "Rewrap to it": Trial.rewrap,
    "Rewrap from it": command(Trial.same_length, "Rewrap", sized(TEXT) * 3, after=[NULL]),
    "MakeCredential": command(Trial.same_length, "MakeCredential", BLOBS, 0),
    "ActivateCredential": command(
        Trial.same_length, "ActivateCredential", BLOBS, 2, before=[PARENTS["fixed"]]
    ),
    "RSA_Encrypt": command(Trial.same_length, "RSA_Encrypt", IV + u16("null") + NOTHING, 0),
    "RSA_Decrypt": command(Trial.same_length, "RSA_Decrypt", IV + u16("null") + NOTHING),
    "ECDH_KeyGen": command(Trial.same_length, "ECDH_KeyGen", authorised=0),
    "ECDH_ZGen": command(Trial.same_length, "ECDH_ZGen", POINT),
    "ZGen_2Phase": command(Trial.same_length, "ZGen_2Phase", POINT * 2 + u16(0x19, 0)),
    "Commit": command(Trial.same_length, "Commit", POINT + NOTHING * 2),
}
for scheme in ("null", "sha1", "cmac"):
    COMMANDS[f"MAC {scheme}"] = command(Trial.same_output, "MAC", sized(TEXT) + u16(scheme))
    COMMANDS[f"MAC_Start {scheme}"] = command(Trial.sequence, scheme)
for flag in (False, True):
    COMMANDS[f"VerifySignature {flag}"] = command(Trial.verify, flag)
    COMMANDS[f"PolicySigned {flag}"] = command(Trial.policy_signed, flag)
    COMMANDS[f"Duplicate {flag}"] = command(Trial.duplicate, flag)
    COMMANDS[f"EncryptDecrypt {flag}"] = command(
        Trial.same_output, "EncryptDecrypt", bytes([flag]) + u16("null") + IV + sized(TEXT)
    )
    COMMANDS[f"EncryptDecrypt2 {flag}"] = command(
        Trial.same_output, "EncryptDecrypt2", sized(TEXT) + bytes([flag]) + u16("cbc") + IV
    )

# These need another type of key, or are given a wrong signature or blob.
NEVER = {"RSA_Encrypt", "RSA_Decrypt", "ECDH_KeyGen", "ECDH_ZGen", "ZGen_2Phase", "Commit"}
NEVER |= {"MakeCredential", "ActivateCredential", "CertifyX509", "salting a session"}
NEVER |= {"Rewrap to it", "Rewrap from it"}
NEVER |= {"Sign as RSA does", "VerifySignature False", "PolicySigned False"}


def audited(tpm):
    """An HMAC session that has audited one command."""
    session = tpm.start_session(policy=False)
    body = u32(9 + len(TEXT), session) + sized(TEXT) + b"\x81" + NOTHING + u16(1)
    assert tpm.send(u16(0x8002) + u32(10 + len(body), CC["GetRandom"]) + body)[6:10] == u32(0)
    return session


def unload(tpm, key):
    if key == PERSISTENT:
        ask(tpm, "EvictControl", [OWNER, key], 1, u32(key))
    tpm.flush_all()


def refusal_of(tpm, way, case):
    """The code with which the object is refused, or 0."""
    try:
        unload(tpm, WAYS[way](tpm, case))
    except Refusal as refusal:
        tpm.flush_all()
        return refusal.code
    return 0


def results(tpm, way, case):
    """What each command gives, or the code with which the object is refused."""
    try:
        key = WAYS[way](tpm, case)
    except Refusal as refusal:
        tpm.flush_all()
        return {"loading": Code(refusal)}

    given = way.startswith(("imported", "external", "nameless", "public"))
    known = given or not (case.attributes & GENERATED or way.startswith("derived"))
    trial, found = Trial(tpm, key, case.value if known else None), {}
    for name, attempt in COMMANDS.items():
        try:
            found[name] = attempt(trial)
        except Refusal as refusal:
            found[name] = Code(refusal)
        for handle in set(tpm.loaded() + tpm.loaded(SESSION)) - {key}:
            tpm.flush(handle)
    unload(tpm, key)
    return found


def prepare(tpm):
    templates = [(STORAGE_TEMPLATE, PARENTS), (DERIVATION_TEMPLATE, DERIVATION_PARENTS)]
    for template, handles in templates:
        for name, handle in handles.items():
            parent = tpm.create(template, attributes=FIXED if name == "fixed" else 0)
            ask(tpm, "EvictControl", [OWNER, parent], 1, u32(handle))
            tpm.flush(parent)
    tpm.make_parent()
    tpm(f"evictcontrol -c parent {ECC_PARENT:#x}")
    tpm.write(text=TEXT)
    tpm(f"nvdefine {INDEX:#x} -s 32")
    tpm(f"nvwrite {INDEX:#x} -i text")


@pytest.fixture(scope="module")
def both(cluster, tmp_path_factory):
    with beside_stock(cluster, tmp_path_factory.mktemp("tpms")) as (ours, stock):
        prepare(ours)
        prepare(stock)
        yield ours, stock


def cases(rng):
    for kind, parameters, length in KINDS:
        for bits in itertools.product(*((0, bit) for bit in COMBINED)):
            attributes = (sum(bits) | USABLE) ^ rng.choice(FLIPPED)
            yield Case(kind, parameters, attributes, rng.randbytes(length))


def sampled(stock, way, rng):
    """By default, of some cases, one for each refusal and one for each type and purpose."""
    everything, chosen = list(cases(rng)), {}
    if EVERYTHING:
        return everything
    dice(way).shuffle(everything)
    for count, case in enumerate(everything):
        if count >= 120 and any(isinstance(reason, tuple) for reason in chosen):
            break  # one that is not refused is among them
        purpose = case.kind, case.attributes & (RESTRICTED | DECRYPT | SIGN)
        chosen.setdefault(refusal_of(stock, way, case) or purpose, case)
    return chosen.values()


@pytest.mark.parametrize("way", WAYS)
def test_every_command_answers_as_stock_does(both, rng, way):
    ours, stock = both
    differences, taken = [], 0
    for case in sampled(stock, way, rng):
        expected, found = results(stock, way, case), results(ours, way, case)
        taken += "loading" not in expected
        about = f"{case.kind} {case.parameters.hex()} {case.attributes:#x}"
        differences += [
            f"{about}: {name}: {found.get(name)}, not {expected.get(name)}"
            for name in expected | found
            if found.get(name) != expected.get(name)
        ]
    assert taken and not differences, "\n".join(differences)


def test_each_command_that_can_succeed_is_seen_to(both):
    """A command that was built wrongly here would be refused by both, and so prove nothing."""
    objects = [
        SEALED,
        Case("keyedhash", u16("null"), USABLE | SIGN | DECRYPT, TEXT),
        Case("keyedhash", HMAC, USABLE | SIGN, TEXT),
        Case("keyedhash", DERIVATION_TEMPLATE[2], USABLE | RESTRICTED | DECRYPT, TEXT),
        Case("symcipher", u16("aes", 256, "null"), USABLE | SIGN | DECRYPT, TEXT),
        Case("symcipher", u16("aes", 256, "cfb"), USABLE | SIGN | DECRYPT, TEXT),
        Case("symcipher", u16("aes", 256, "cfb"), USABLE | RESTRICTED | DECRYPT, TEXT),
    ]
    found = [results(both[0], "imported, fixed", case) for case in objects]
    never = {name for name in COMMANDS if all(isinstance(each[name], Code) for each in found)}
    assert never == NEVER
