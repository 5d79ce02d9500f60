"""Keys, certificates and signed skills, made on the spot."""

import base64
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from skillpress.settings.policy import parse_policy
from skillpress.skill.file import File
from skillpress.skill.package import SIGNATURE_FILE
from skillpress.trust import keys
from skillpress.trust.oms import statement_for
from skillpress.trust.signers import KeySigner

NOW = datetime(2026, 3, 1, tzinfo=UTC)
PUBLISHER = '[[trust.publishers]]\nname = "Acme"\nkey = "keys/acme.pub"\n'


def policy_of(settings, files=None):
    files = files or {}
    return parse_policy(settings.encode(), lambda p: {p: files[p]} if p in files else {})


class Key:
    def __init__(self, private=None):
        self.private = private or ec.generate_private_key(ec.SECP256R1())
        self.signer = KeySigner(self.private)
        self.public_pem = keys.public_pem(self.private.public_key())
        self.fingerprint = keys.fingerprint(self.private.public_key())
        self.private_pem = self.private.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )

    def save(self, path):
        path.write_bytes(self.private_pem)
        return path

    def policy(self, more="", first=""):
        return policy_of(first + PUBLISHER + more, {"keys/acme.pub": self.public_pem})

    def sign(self, skill):
        return with_files(skill, {SIGNATURE_FILE: self.signer.sign_statement(statement_for(skill))})


def with_files(skill, changes):
    """A copy of `skill`. Each change is bytes, a File, or None to remove the file."""
    made = {p: File(p, new) if isinstance(new, bytes) else new for p, new in changes.items()}
    files = {path: file for path, file in sorted((skill.files | made).items()) if file}
    return replace(skill, files=files, _analyses={})


def edit_bundle(skill, edit):
    bundle = json.loads(skill.files[SIGNATURE_FILE].data)
    edit(bundle)
    return with_files(skill, {SIGNATURE_FILE: json.dumps(bundle).encode()})


def key_usage(**uses):
    names = "digital_signature content_commitment key_encipherment data_encipherment key_agreement"
    names += " key_cert_sign crl_sign encipher_only decipher_only"
    return x509.KeyUsage(**dict.fromkeys(names.split(), False) | uses)


@dataclass
class Certified:
    key: Key
    certificate: x509.Certificate
    issuer: "Certified | None"

    @property
    def pem(self):
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    @property
    def chain(self):
        return [self, *(self.issuer.chain if self.issuer else ())]

    def sign(self, skill):
        encoded = (it.certificate.public_bytes(serialization.Encoding.DER) for it in self.chain)
        listed = [{"rawBytes": base64.b64encode(der).decode()} for der in encoded]
        material = {"x509CertificateChain": {"certificates": listed}}
        return edit_bundle(
            self.key.sign(skill), lambda it: it.update(verificationMaterial=material)
        )

    def policy(self, first=""):
        settings = '[[trust.publishers]]\nname = "Acme"\ncertificate = "root.pem"\n'
        return policy_of(first + settings, {"root.pem": self.pem})


def certify(name, issuer=None, *, ca=False, years=(2020, 2999), uses=None):
    """With no alternative name, like the certificates that sign real skills."""
    key = Key()
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else subject,
        subject_name=subject,
        public_key=key.private.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(years[0], 1, 1),
        not_valid_after=datetime(years[1], 1, 1),
    ).add_extension(x509.BasicConstraints(ca, None), critical=True)
    for use in [key_usage(digital_signature=not ca, key_cert_sign=ca)] if uses is None else uses:
        builder = builder.add_extension(use, critical=isinstance(use, x509.KeyUsage))
    signed = builder.sign((issuer.key if issuer else key).private, hashes.SHA256())
    return Certified(key, signed, issuer)
