"""SSH signatures on git objects, as OpenSSH's PROTOCOL.sshsig defines them."""

import base64
import hashlib
from collections.abc import Mapping, Sequence

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from skillpress.formats.trust import GitSignature
from skillpress.trust import keys
from skillpress.trust.git_keys import KeyFile, Signed

_MAGIC = b"SSHSIG"
_VERSION = (1).to_bytes(4)
_RSA_HASHES = {b"rsa-sha2-256": hashes.SHA256(), b"rsa-sha2-512": hashes.SHA512()}


def verify_ssh(objects: Mapping[str, Signed], files: Sequence[KeyFile]) -> dict[str, GitSignature]:
    signers = {key: file.signer for file in reversed(files) for key in file.ssh_keys}
    return {object_id: _verdict(signed, signers) for object_id, signed in objects.items()}


def _verdict(signed: Signed, signers: Mapping[bytes, str]) -> GitSignature:
    try:
        blob = signed.unarmoured()
        if not blob.startswith(_MAGIC + _VERSION):
            raise ValueError("unknown version")
        (key, namespace, _, hash_name, signature), rest = _strings(blob[10:], 5)
        if rest or namespace != b"git" or hash_name not in (b"sha256", b"sha512"):
            raise ValueError("not a signature for git")
        digest = hashlib.new(hash_name.decode(), signed.payload).digest()
        fields = (namespace, b"", hash_name, digest)
        _check(key, signature, _MAGIC + b"".join(len(f).to_bytes(4) + f for f in fields))
    except (ValueError, InvalidSignature):
        return GitSignature(status="invalid", method="ssh", reason="the signature does not verify")
    except UnsupportedAlgorithm:
        return GitSignature(status="untrusted", method="ssh", reason="its kind of key is not read")
    fingerprint = "SHA256:" + base64.b64encode(hashlib.sha256(key).digest()).decode().rstrip("=")
    if key in signers:
        return GitSignature(status="verified", method="ssh", signer=signers[key], key=fingerprint)
    reason = "the policy does not name its key"
    return GitSignature(
        status="untrusted", method="ssh", signer=fingerprint, key=fingerprint, reason=reason
    )


def _check(blob: bytes, signature: bytes, message: bytes) -> None:
    (kind,), key_fields = _strings(blob, 1)
    (algorithm, value), authenticator = _strings(signature, 2)
    if b"-cert-" in kind or kind == b"ssh-dss":
        raise UnsupportedAlgorithm(kind.decode(errors="replace"))
    key = serialization.load_ssh_public_key(kind + b" " + base64.b64encode(blob))
    if isinstance(key, rsa.RSAPublicKey) and algorithm in _RSA_HASHES:
        padded = value.rjust((key.key_size + 7) // 8, b"\0")
        return key.verify(padded, message, padding.PKCS1v15(), _RSA_HASHES[algorithm])
    if isinstance(key, ec.EllipticCurvePublicKey):
        value = encode_dss_signature(*map(int.from_bytes, _strings(value, 2)[0]))
    if kind.startswith(b"sk-"):
        # A hardware key signs its application, flags and counter too (PROTOCOL.u2f).
        application = _strings(key_fields, 3 if b"ecdsa" in kind else 2)[0][-1]
        scope, message = (hashlib.sha256(part).digest() for part in (application, message))
        message = scope + authenticator + message
    usable = keys.usable(key)
    if not (usable and algorithm == kind and keys.signed_by(usable, value, message, None)):
        raise InvalidSignature
    return None


def _strings(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    """The first `count` strings in SSH's wire format, and what follows them."""
    strings = []
    for _ in range(count):
        end = 4 + int.from_bytes(data[:4])
        if len(data) < end:
            raise ValueError("cut short")
        strings.append(data[4:end])
        data = data[end:]
    return strings, data
