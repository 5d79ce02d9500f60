"""Signing keys: ECDSA on the three curves that OMS allows, and Ed25519."""

import base64
import hashlib
import re
from functools import lru_cache

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes

from skillpress.base.digests import digest_of, hex_of
from skillpress.base.errors import UsageError

PublicKey = ec.EllipticCurvePublicKey | ed25519.Ed25519PublicKey
PrivateKey = ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey

SUPPORTED = "a P-256, P-384, P-521 or Ed25519 key"

_CURVE_HASHES = {"secp256r1": "sha256", "secp384r1": "sha384", "secp521r1": "sha512"}
_HASHES = {"sha256": hashes.SHA256(), "sha384": hashes.SHA384(), "sha512": hashes.SHA512()}
_PUBLIC_BLOCK = re.compile(rb"-----BEGIN PUBLIC KEY-----[^-]*-----END PUBLIC KEY-----")


def usable(key: object) -> PublicKey | None:
    if isinstance(key, ec.EllipticCurvePublicKey):
        return key if key.curve.name in _CURVE_HASHES else None
    return key if isinstance(key, ed25519.Ed25519PublicKey) else None


@lru_cache(maxsize=256)
def load_public_keys(data: bytes, name: str) -> tuple[PublicKey, ...]:
    """Every key in the PEM file called `name`."""
    if b"PRIVATE KEY-----" in data:
        raise UsageError(
            f"{name} is a private key, where the public one is needed",
            "Name the .pub file. If the private key was shared or committed, replace it.",
        )
    try:
        keys = [usable(serialization.load_pem_public_key(b)) for b in _PUBLIC_BLOCK.findall(data)]
    except (ValueError, UnsupportedAlgorithm) as error:
        raise UsageError(f"{name} holds a damaged public key") from error
    if not keys:
        raise UsageError(
            f"{name} is not a public key in PEM form",
            "Expected UTF-8 text with `-----BEGIN PUBLIC KEY-----`, as `skillpress keygen` writes.",
        )
    if None in keys:
        raise UsageError(f"{name} is not {SUPPORTED}")
    return tuple(filter(None, keys))


def public_pem(key: PublicKeyTypes) -> bytes:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form)


def fingerprint(key: PublicKeyTypes) -> str:
    """The digest of the key's PEM form, which model-signing uses as a bundle's hint."""
    return digest_of(public_pem(key))


def hints(key: PublicKey) -> tuple[str, str]:
    """How bundles name a key: model-signing's way, then cosign's."""
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    der = key.public_bytes(serialization.Encoding.DER, form)
    return hex_of(fingerprint(key)), base64.b64encode(hashlib.sha256(der).digest()).decode()


def hash_name_for(key: PublicKey) -> str:
    if isinstance(key, ed25519.Ed25519PublicKey):
        return "sha512"
    return _CURVE_HASHES[key.curve.name]


def sign(key: PrivateKey, message: bytes) -> bytes:
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return key.sign(message)
    return key.sign(message, ec.ECDSA(_HASHES[hash_name_for(key.public_key())]))


def signed_by(key: PublicKey, signature: bytes, message: bytes, hash_name: str | None) -> bool:
    try:
        if isinstance(key, ed25519.Ed25519PublicKey):
            key.verify(signature, message)
        else:
            key.verify(signature, message, ec.ECDSA(_HASHES[hash_name or hash_name_for(key)]))
    except InvalidSignature:
        return False
    return True
