"""model-signing and cosign read what we sign with a key, and we read what they sign."""

import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from skillpress.base.errors import VerificationError
from skillpress.skill.package import SIGNATURE_FILE
from skillpress.trust.documents import (
    claimed_signer,
    judge_document,
    pin_key,
    verify_document,
)
from tests.support.repository import Executable, Symlink
from tests.support.signing import NOW, PUBLISHER, Key, certify
from tests.support.skills import skill_md
from tests.support.tools import require

DOCUMENT = b'{"schema":1}\n'
FILES = {"a/b.md": "1", "a-b.md": "2", "a.md": "3", "größe.md": "4", "run.sh": Executable("echo")}


@pytest.fixture
def folder(repo):
    repo.write({f"tables/{path}": content for path, content in FILES.items()})
    return repo.write({"tables/SKILL.md": skill_md("tables")}).path / "tables"


def model_signing(action, method, folder, *options):
    command = [require("model_signing"), action, method, folder, *options]
    return subprocess.run([*command, "--signature", folder / SIGNATURE_FILE], capture_output=True)


@pytest.mark.parametrize("curve", [ec.SECP256R1(), ec.SECP521R1()], ids=lambda it: it.name)
def test_model_signing_verifies_ours(cli, repo, folder, tmp_path, curve):
    key = Key(ec.generate_private_key(curve))
    repo.write({"tables/.gitignore": "*.log", "tables/.github/x": "x", "acme.pub": key.public_pem})
    cli("sign", folder, "--key", key.save(tmp_path / "acme.key"))
    done = model_signing("verify", "key", folder, "--public_key", repo.path / "acme.pub")
    assert done.returncode == 0, done.stdout + done.stderr


def test_model_signing_follows_our_symlinks_when_asked(cli, repo, folder, key, key_file):
    repo.write({"tables/link.md": Symlink("a.md"), "acme.pub": key.public_pem})
    cli("sign", folder, "--key", key_file)
    options = ("--public_key", repo.path / "acme.pub", "--allow_symlinks")
    assert model_signing("verify", "key", folder, *options).returncode == 0


def test_we_verify_model_signings_key_but_not_what_it_ignores(checked, repo, folder, key, key_file):
    repo.write({"skillpress.toml": PUBLISHER, "keys/acme.pub": key.public_pem})
    repo.write({"tables/.gitignore": "*.log"})
    model_signing("sign", "key", folder, "--private_key", key_file, "--ignore-paths", "later")
    assert checked(repo.path)["tables"]["tier"] == 3
    repo.write({"tables/later/x.md": "x", "tables/.github/y.md": "y"})
    record = checked(repo.path)["tables"]
    assert record["status"] == "withheld"
    assert record["signature"]["reason"] == "added after signing: .github/y.md, later/x.md"


def test_we_verify_model_signings_certificate(checked, repo, folder, tmp_path):
    root = certify("Root", ca=True)
    leaf = certify("Signer", root)
    settings = '[[trust.publishers]]\nname = "Acme"\ncertificate = "root.pem"\n'
    repo.write({"skillpress.toml": settings, "root.pem": root.pem, "leaf.pem": leaf.pem})
    options = ["--private_key", leaf.key.save(tmp_path / "leaf.key")]
    options += ["--signing_certificate", repo.path / "leaf.pem"]
    options += ["--certificate_chain", repo.path / "root.pem"]
    model_signing("sign", "certificate", folder, *options)
    assert checked(repo.path)["tables"]["signature"]["status"] == "verified"


KINDS = {
    "p256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "p384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "p521": lambda: ec.generate_private_key(ec.SECP521R1()),
    "ed25519": ed25519.Ed25519PrivateKey.generate,
}


@pytest.mark.parametrize("kind", KINDS)
def test_cosign_verifies_our_document(tmp_path, kind):
    key = Key(KINDS[kind]())
    (tmp_path / "key.pub").write_bytes(key.public_pem)
    (tmp_path / "bundle.json").write_bytes(key.signer.sign_document(DOCUMENT))
    (tmp_path / "root.json").write_text(
        '{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}'
    )
    command = [require("cosign"), "verify-blob", "--bundle", "bundle.json", "--key", "key.pub"]
    command += ["--trusted-root", "root.json", "--insecure-ignore-tlog", "document"]
    if kind in ("p384", "p521"):  # cosign 3.0 does not read the hash from the bundle.
        command += ["--signature-digest-algorithm", "sha384" if kind == "p384" else "sha512"]
    for document, passes in ((DOCUMENT, True), (DOCUMENT + b" ", False)):
        (tmp_path / "document").write_bytes(document)
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert (done.returncode == 0) == passes, done.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_document_verifies_for_its_key_alone(kind):
    key = Key(KINDS[kind]())
    bundle, pin = key.signer.sign_document(DOCUMENT), key.signer.pin
    assert pin == pin_key(key.public_pem.replace(b"\n", b"\r\n"), "key.pub")
    assert claimed_signer(bundle) is None
    assert verify_document(DOCUMENT, bundle, pin, "catalog.json") == key.fingerprint
    assert judge_document(DOCUMENT, bundle, key.policy(), [NOW]).publisher == "Acme"
    for document, signature, expected, cause in (
        (DOCUMENT + b" ", bundle, pin, "for other content"),
        (DOCUMENT, bundle[:-9], pin, "not a well-formed"),
        (DOCUMENT, key.signer.sign_statement(DOCUMENT), pin, "for other content"),
        (DOCUMENT, bundle, Key().signer.pin, f"its signature names the key {key.fingerprint}"),
    ):
        with pytest.raises(VerificationError, match=cause):
            verify_document(document, signature, expected, "catalog.json")
