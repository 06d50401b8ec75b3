"""Does with the module what OpenBao's seal does: SETTINGS encrypt|decrypt, from hex to hex."""

import json
import sys

import pkcs11
from pkcs11 import Attribute as A

NONCE_BYTES = 12

settings, encrypts, data = json.loads(sys.argv[1]), sys.argv[2] == "encrypt", bytes.fromhex(input())
mechanism = pkcs11.Mechanism[settings["mechanism"].removeprefix("CKM_")]
token = pkcs11.lib(settings["lib"]).get_token(token_label=settings["token_label"])
with token.open(rw=True, user_pin=settings["pin"]) as session:
    (key,) = session.get_objects({A.LABEL: settings["key_label"]})
    assert (key[A.CLASS], key[A.KEY_TYPE]) == (pkcs11.ObjectClass.SECRET_KEY, pkcs11.KeyType.AES)
    assert key[A.ENCRYPT] and key[A.DECRYPT]

    nonce = session.generate_random(8 * NONCE_BYTES) if encrypts else data[:NONCE_BYTES]
    gcm = {"mechanism": mechanism, "mechanism_param": pkcs11.GCMParams(nonce)}
    if encrypts:
        print((nonce + key.encrypt(data, **gcm)).hex())
    else:
        print(key.decrypt(data[NONCE_BYTES:], **gcm).hex())
