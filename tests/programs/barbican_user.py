"""Stores and reads a secret as Barbican's plugin does, through its own PKCS#11 layer."""

import hmac
import json
import sys
from unittest import mock

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

# That layer needs only logging and exceptions from the server, whose dependencies are not here.
for name in "barbican.common", "barbican.i18n":
    sys.modules[name] = mock.MagicMock()
from barbican.plugin.crypto.pkcs11 import PKCS11  # noqa: E402

settings, files_key = json.loads(sys.argv[1]), bytes.fromhex(sys.argv[2])
hsm = PKCS11(
    settings["library_path"],
    settings["login"],
    token_labels=[settings["token_labels"]],
    encryption_mechanism="CKM_AES_CBC",
    hmac_mechanism="CKM_SHA256_HMAC",
    key_wrap_mechanism="CKM_AES_CBC_PAD",
    key_wrap_gen_iv=True,
)
session = hsm.get_session()
AES_256 = "CKK_AES", 32, "CKM_AES_KEY_GEN", session
mkek = hsm.generate_key(*AES_256, settings["mkek_label"], True, encrypt=True, wrap=True)
tagger = hsm.generate_key(*AES_256, settings["hmac_label"], True, sign=True)

for mechanism in "CKM_AES_CBC_PAD", "CKM_AES_KEY_WRAP_PAD", "CKM_AES_KEY_WRAP_KWP":
    hsm.key_wrap_mechanism = mechanism
    project_key = hsm.generate_key(*AES_256, encrypt=True)
    wrapped = hsm.wrap_key(mkek, project_key, session)
    tag = hsm.compute_hmac(tagger, wrapped["iv"] + wrapped["wrapped_key"], session)
    sealed = hsm.encrypt(project_key, b"a secret", session)
    hsm.destroy_object(project_key, session)

    later = hsm.get_session()
    assert hsm.get_key_handle("CKK_AES", settings["mkek_label"], later) == mkek
    hsm.verify_hmac(tagger, tag, wrapped["iv"] + wrapped["wrapped_key"], later)
    again = hsm.unwrap_key(mechanism, mkek, wrapped["iv"], wrapped["wrapped_key"], later)
    assert hsm.decrypt("CKM_AES_CBC", again, sealed["iv"], sealed["ct"], later) == b"a secret"
    hsm.return_session(later)

files = hsm.get_key_handle("CKK_AES", "files", session)
sealed = hsm.encrypt(files, b"a secret", session)
openssl = Cipher(algorithms.AES(files_key), modes.CBC(sealed["iv"])).encryptor()
assert sealed["ct"] == openssl.update(b"a secret" + b"\x08" * 8)
assert hsm.compute_hmac(files, b"abc", session) == hmac.digest(files_key, b"abc", "sha256")
hsm.finalize()
