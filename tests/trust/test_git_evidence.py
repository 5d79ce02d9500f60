"""Commits and tags that git itself signed, with ssh-keygen and gpg."""

import base64
import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519

from skillpress.base.errors import UsageError
from skillpress.trust.git_evidence import verify_objects, verify_tag
from tests.support.repository import Repository
from tests.support.signing import policy_of
from tests.support.skills import skill_md
from tests.support.tools import require

SIGNER = '[[trust.git_signers]]\nname = "Release key"\nkey = "signer.pub"\n'


def naming(public, first=""):
    return policy_of(first + SIGNER, {"signer.pub": public})


def raw(repo, name):
    kind = repo.git("cat-file", "-t", name)
    return subprocess.check_output(["git", "-C", repo.path, "cat-file", kind, name])


def verdict(data, policy, object_id="0" * 40):
    return verify_objects({object_id: data}, policy)[object_id]


def sign_with_ssh(repo, kind="ed25519"):
    path = repo.path.parent / f"id_{kind}"
    size = ["-b", "2048"] if kind == "rsa" else []
    subprocess.run([require("ssh-keygen"), "-qt", kind, *size, "-N", "", "-f", path], check=True)
    for name, value in (("gpg.format", "ssh"), ("user.signingKey", path), ("commit.gpgSign", "1")):
        repo.git("config", name, value)
    return path.with_suffix(".pub").read_bytes()


def gpg(*arguments):
    options = ("--batch", "--pinentry-mode", "loopback", "--passphrase", "")
    return subprocess.run(
        [require("gpg"), *options, *arguments], capture_output=True, check=True
    ).stdout


@pytest.fixture
def gpg_home(monkeypatch):
    # Not under tmp_path: the agent's socket needs a short name.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        monkeypatch.setenv("GNUPGHOME", home)
        yield Path(home)
        subprocess.run([require("gpgconf"), "--homedir", home, "--kill", "gpg-agent"], check=True)


def sign_with_gpg(repo, name="one", algorithm="ed25519"):
    """With a subkey, as most people do."""
    gpg("--quick-generate-key", f"{name}@example.com", "ed25519", "cert", "never")
    listing = gpg("--with-colons", "--list-keys", f"{name}@example.com").decode()
    fingerprint = re.search(r"^fpr:+(\w+)", listing, re.MULTILINE)[1]
    gpg("--quick-add-key", fingerprint, algorithm, "sign", "never")
    repo.git("config", "user.signingKey", fingerprint)
    repo.git("config", "commit.gpgSign", "1")
    return fingerprint, gpg("--armor", "--export", fingerprint)


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_ssh_commits(repo, kind):
    public = sign_with_ssh(repo, kind)
    commit = raw(repo, repo.commit(message="Subject\n\ngpgsig in the message\n continued"))
    listed = subprocess.check_output([require("ssh-keygen"), "-lf", "-"], input=public).decode()
    found = verdict(commit, naming(b"# ours\r\n" + public.replace(b"\n", b"\r\n")))
    assert (found.status, found.signer, found.key) == ("verified", "Release key", listed.split()[1])
    stranger = verdict(commit, policy_of(""))
    assert (stranger.status, stranger.signer) == ("untrusted", found.key)
    assert verdict(commit.replace(b"Subject", b"Changed"), naming(public)).status == "invalid"
    revoked = naming(public, f'[trust]\nrevoked_signers = ["{found.key}"]\n')
    assert verdict(commit, revoked).status == "invalid"


def test_a_sha256_repository(tmp_path):
    repo = Repository(tmp_path / "repo", "--object-format=sha256")
    public, commit = sign_with_ssh(repo), repo.commit()
    assert verdict(raw(repo, commit), naming(public), commit).status == "verified"


def with_signature(commit, armour):
    header = b"\ngpgsig " + armour.strip().replace(b"\n", b"\n ") + b"\n\n"
    return commit.replace(b"\n\n", header, 1)


def test_an_ssh_signature_for_another_purpose_is_invalid(repo):
    commit = raw(repo, repo.commit())
    policy = naming(sign_with_ssh(repo))
    assert verdict(commit, policy).status == "unsigned"
    for namespace, status in (("git", "verified"), ("file", "invalid")):
        command = [
            "ssh-keygen",
            "-qY",
            "sign",
            "-n",
            namespace,
            "-f",
            repo.path.parent / "id_ed25519",
        ]
        armour = subprocess.check_output(command, input=commit)
        assert verdict(with_signature(commit, armour), policy).status == status


def test_a_hardware_keys_signature_as_openssh_accepts_it(repo, tmp_path):
    def wire(*fields):
        return b"".join(len(field).to_bytes(4) + field for field in fields)

    commit, private = raw(repo, repo.commit()), ed25519.Ed25519PrivateKey.generate()
    kind, touch_and_counter = b"sk-ssh-ed25519@openssh.com", b"\x01\0\0\0\x07"
    key = wire(kind, private.public_key().public_bytes_raw(), b"ssh:")
    message = b"SSHSIG" + wire(b"git", b"", b"sha512", hashlib.sha512(commit).digest())
    scope, digest = hashlib.sha256(b"ssh:").digest(), hashlib.sha256(message).digest()
    signature = wire(kind, private.sign(scope + touch_and_counter + digest)) + touch_and_counter
    blob = base64.encodebytes(b"SSHSIG\0\0\0\1" + wire(key, b"git", b"", b"sha512", signature))
    armour = b"-----BEGIN SSH SIGNATURE-----\n" + blob + b"-----END SSH SIGNATURE-----\n"
    (tmp_path / "sig").write_bytes(armour)
    check = [require("ssh-keygen"), "-Y", "check-novalidate", "-n", "git", "-s", tmp_path / "sig"]
    subprocess.run(check, input=commit, check=True, capture_output=True)
    policy = naming(kind + b" " + base64.b64encode(key))
    assert verdict(with_signature(commit, armour), policy).status == "verified"


def test_gpg_commits_in_bulk_leave_the_users_keyring_alone(repo, gpg_home):
    unsigned = raw(repo, repo.commit())
    sign_with_gpg(repo, "stranger")
    by_stranger = raw(repo, repo.commit())
    fingerprint, public = sign_with_gpg(repo, algorithm="rsa2048")
    first, second = (raw(repo, repo.commit(message=text)) for text in ("First", "Second"))
    changed = first.replace(b"First", b"Other")
    cut = re.sub(rb"\n [\w+/]{64}", b"", first, count=1)
    objects = dict(zip("abcdef", (changed, first, cut, by_stranger, unsigned, second), strict=True))
    before = {path: path.read_bytes() for path in gpg_home.rglob("*") if path.is_file()}
    found = verify_objects(objects, naming(public))
    statuses = " ".join(it.status for it in found.values())
    assert statuses == "invalid verified invalid untrusted unsigned verified"
    assert (found["b"].signer, found["b"].key) == ("Release key", fingerprint)
    assert found["d"].signer.startswith("unconfirmed: ")
    assert {path: path.read_bytes() for path in gpg_home.rglob("*") if path.is_file()} == before
    revoked = naming(public, f'[trust]\nrevoked_signers = ["{fingerprint}"]\n')
    assert verdict(first, revoked).status == "invalid"


def test_a_gpg_key_that_its_owner_revoked(repo, gpg_home):
    fingerprint, _ = sign_with_gpg(repo)
    commit = raw(repo, repo.commit())
    revocation = gpg_home / f"openpgp-revocs.d/{fingerprint}.rev"
    revocation.write_text(revocation.read_text().replace(":-----BEGIN", "-----BEGIN"))
    gpg("--import", revocation)
    found = verdict(commit, naming(gpg("--export", fingerprint)))
    assert (found.status, found.reason) == ("invalid", "its owner has revoked the key")


def test_a_gpg_keys_expiry_is_judged_at_the_signature_not_the_clock(repo, gpg_home):
    commit = raw(repo, repo.commit())
    (gpg_home / "commit").write_bytes(commit)

    def on(day, *arguments):
        return gpg("--faked-system-time", f"{day}T000000!", *arguments)

    on("20200101", "--quick-generate-key", "old@example.com", "ed25519", "sign", "never")
    signing = ("--armor", "--output", "-", "--detach-sign", gpg_home / "commit")
    early, late = (with_signature(commit, on(day, *signing)) for day in ("20200201", "20220201"))
    fingerprint = re.search(r"^fpr:+(\w+)", gpg("--with-colons", "-k").decode(), re.MULTILINE)[1]
    on("20200301", "--quick-set-expire", fingerprint, "2021-01-01")
    policy = naming(gpg("--armor", "--export"))
    assert [verdict(it, policy).status for it in (early, late)] == ["verified", "untrusted"]


def test_a_signed_gpg_message_cannot_stand_in_for_the_commit(repo, gpg_home):
    commit = raw(repo, repo.commit())
    _, public = sign_with_gpg(repo)
    (gpg_home / "other").write_text("Something else that they signed.")
    armour = gpg("--armor", "-z", "0", "--output", "-", "--sign", gpg_home / "other")
    assert verdict(with_signature(commit, armour), naming(public)).status == "invalid"


def test_gpg_is_needed_only_when_the_policy_names_a_gpg_key(repo, gpg_home, monkeypatch):
    _, public = sign_with_gpg(repo)
    commit = raw(repo, repo.commit())
    with monkeypatch.context() as patch:
        patch.chdir(Path(require("gpg")).parent)
        patch.setenv("PATH", os.curdir)
        assert verdict(commit, policy_of("")).status == "untrusted"
        with pytest.raises(UsageError, match="gpg is not on PATH"):
            verdict(commit, naming(public))


@pytest.mark.parametrize("kind", ["ssh", "gpg"])
def test_a_tag_must_bear_the_name_it_is_found_under(repo, gpg_home, kind):
    repo.commit()
    policy = naming(sign_with_ssh(repo) if kind == "ssh" else sign_with_gpg(repo)[1])
    repo.git("tag", "-sm", "Release\n\ntag v2", "v1")
    repo.git("tag", "v2", "v1")
    repo.git("tag", "-am", "Annotated", "v3")
    found = [verify_tag(name, raw(repo, name), policy) for name in ("v1", "v2", "v3")]
    assert [it.status for it in found] == ["verified", "invalid", "unsigned"]
    assert found[1].reason == "the tag was signed as `v1`, not `v2`"


@pytest.mark.parametrize("kind", ["ssh", "gpg"])
def test_no_changed_byte_before_the_signature_verifies_and_none_crashes(repo, gpg_home, kind):
    policy = naming(sign_with_ssh(repo) if kind == "ssh" else sign_with_gpg(repo)[1])
    commit = raw(repo, repo.commit())
    changed = {
        str(at): commit[:at] + bytes([byte ^ 2]) + commit[at + 1 :]
        for at, byte in enumerate(commit)
    }
    found = verify_objects(changed | {"whole": commit}, policy)
    assert found["whole"].status == "verified"
    assert all(found[str(at)].status != "verified" for at in range(commit.index(b"-----BEGIN")))


@pytest.mark.parametrize(
    "data", [b"ssh-ed25519 AAAAC", "-----BEGIN PGP PUBLIC KEY BLOCK-----".encode("utf-16")]
)
def test_a_file_that_holds_no_key_is_a_settings_error(data):
    with pytest.raises(UsageError, match="holds neither"):
        verify_objects({}, naming(data))


def test_a_record_shows_the_signer_and_gains_no_tier(checked, repo):
    public = sign_with_ssh(repo)
    repo.commit({"skillpress.toml": SIGNER, "signer.pub": public, "one/SKILL.md": skill_md("one")})
    record = checked(repo.path, "--ref", "HEAD")["one"]
    assert record["provenance"]["landed"]["author"] == "Test Author"
    assert (record["provenance"]["commit_signature"]["signer"], record["tier"]) == (
        "Release key",
        1,
    )
