"""Keyless signing through the real sigstore library, against an instance on loopback."""

import base64
import json
import os
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from skillpress.base.errors import UsageError, VerificationError
from skillpress.formats.trust import SignerPin
from skillpress.settings.trust import GITHUB_ISSUER
from skillpress.skill.package import SIGNATURE_FILE
from skillpress.trust import keyless_signer
from skillpress.trust.documents import claimed_signer, pin_identity, verify_document
from skillpress.trust.oms import statement_for
from skillpress.trust.signers import require_signer
from skillpress.trust.verify import verify_skill
from tests.support.signing import NOW, edit_bundle, policy_of, with_files
from tests.support.sigstore import IDENTITY, WORKFLOW, github_token, local_sigstore
from tests.support.skills import make_skill, skill_md
from tests.support.tools import require

DOCUMENT = b'{"schema":1}\n'
PUBLISHER = '[[trust.publishers]]\nname = "Acme"\n'
PRIVATE = f'{PUBLISHER}issuer = "{GITHUB_ISSUER}"\ntrust_root = "root.json"\n'
REPOSITORY = 'repository = "acme/skills"\n'


@pytest.fixture(scope="module")
def sigstore(tmp_path_factory):
    with local_sigstore(tmp_path_factory.mktemp("sigstore")) as instance:
        yield instance


@pytest.fixture
def signer_for(sigstore, monkeypatch):
    def make(**claims):
        monkeypatch.setenv("SIGSTORE_ID_TOKEN", github_token(**claims))
        return require_signer(None, True, sigstore.trust_config)

    return make


@pytest.fixture
def sign(signer_for):
    def signed(**claims):
        skill = make_skill()
        bundle = signer_for(**claims).sign_statement(statement_for(skill))
        return with_files(skill, {SIGNATURE_FILE: bundle})

    return signed


@pytest.fixture
def judge(sigstore):
    def verdict(skill, settings, time=NOW):
        policy = policy_of(settings, {"root.json": sigstore.trust_root.read_bytes()})
        return verify_skill(skill, policy, [time])

    return verdict


@pytest.mark.parametrize(
    ("names", "status"),
    [
        (f'identity = "{IDENTITY}"', "verified"),
        (f'identity = "{WORKFLOW}@refs/tags/v*"', "verified"),
        ('identity = "https://github.com/acme/*"', "verified"),
        (REPOSITORY + 'workflow = "release.yml"\nref = "refs/tags/v*"', "verified"),
        (REPOSITORY + 'workflow = ".github/workflows/release.yml"', "verified"),
        ('repository = "https://github.com/Acme/Skills.git"', "verified"),
        (f'identity = "{WORKFLOW}"', "untrusted"),
        (f'identity = "{WORKFLOW}@refs/tags/v1.0.?"', "untrusted"),
        ('repository = "acme/skill"', "untrusted"),
        (REPOSITORY + 'workflow = "test.yml"', "untrusted"),
        (REPOSITORY + 'ref = "refs/heads/*"', "untrusted"),
    ],
)
def test_identity_policy(sign, judge, names, status):
    verdict = judge(sign(), PRIVATE + names)
    assert (verdict.status, verdict.method) == (status, "keyless")
    assert verdict.signer.startswith(IDENTITY if status == "verified" else "unconfirmed: ")


def test_another_issuer_is_untrusted(sign, judge):
    assert judge(sign(issuer="https://issuer.test"), PRIVATE + REPOSITORY).status == "untrusted"


def test_a_branch_named_like_a_tag_does_not_match(sign, judge):
    names = 'identity = "https://github.com/acme/skills/*@refs/tags/v*"'
    assert judge(sign(), PRIVATE + names).status == "verified"
    assert judge(sign(ref="refs/heads/x@refs/tags/v1"), PRIVATE + names).status == "untrusted"


def test_calling_our_reusable_workflow_does_not_make_it_our_repository(sign, judge):
    skill = sign(repository="other/fork", called=IDENTITY.removeprefix("https://github.com/"))
    assert judge(skill, f'{PRIVATE}{REPOSITORY}identity = "{IDENTITY}"').status == "untrusted"


def test_the_best_of_several_publishers_counts(sign, judge):
    anyone = PRIVATE.replace("Acme", "Anyone") + 'identity = "*"\ntier = 2\n'
    ours = judge(sign(), anyone + PRIVATE + REPOSITORY)
    theirs = judge(sign(repository="other/fork"), anyone + PRIVATE + REPOSITORY)
    assert [(it.publisher, it.tier) for it in (ours, theirs)] == [("Acme", 3), ("Anyone", 2)]


def test_it_outlives_its_certificate_but_not_a_revocation(sign, judge):
    skill, later = sign(), datetime.now(UTC) + timedelta(days=900)
    assert judge(skill, PRIVATE + REPOSITORY, later).status == "verified"
    assert judge(
        skill, f'[trust]\nrevoked_signers = ["{WORKFLOW}@*"]\n{PRIVATE}{REPOSITORY}'
    ).revoked


def test_verification_is_offline(sign, judge, monkeypatch):
    skill = sign()
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it opened a connection"))
    assert judge(skill, PRIVATE + REPOSITORY).status == "verified"


def test_a_root_in_the_users_cache_is_not_trusted(sign, sigstore, repo, tmp_path):
    cached = tmp_path / "cache/sigstore-python/tuf/https%3A%2F%2Ftuf-repo-cdn.sigstore.dev"
    cached.mkdir(parents=True)
    (cached / "trusted_root.json").write_bytes(sigstore.trust_root.read_bytes())
    repo.write({f"tables/{path}": file.data for path, file in sign().files.items()})
    repo.write({"skillpress.toml": f'{PUBLISHER}issuer = "{GITHUB_ISSUER}"\n{REPOSITORY}'})
    done = subprocess.run(
        [sys.executable, "-m", "skillpress", "check", repo.path, "--format", "json"],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
        capture_output=True,
    )
    signature = json.loads(done.stdout)["skills"][0]["signature"]
    assert signature["status"] == "untrusted"
    assert "another Sigstore instance" in signature["reason"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda entries: entries.clear(),
        lambda entries: entries[0].clear(),
        lambda entries: entries[0].update(integratedTime="1800000000"),
        lambda entries: entries[0].update(canonicalizedBody=base64.b64encode(b"{}").decode()),
        lambda entries: entries[0]["inclusionProof"].update(checkpoint={"envelope": "x"}),
    ],
    ids=["none", "empty", "time", "body", "checkpoint"],
)
def test_a_damaged_log_entry_is_invalid(sign, judge, edit):
    skill = edit_bundle(sign(), lambda it: edit(it["verificationMaterial"]["tlogEntries"]))
    assert judge(skill, PRIVATE + REPOSITORY).status == "invalid"


def test_a_sound_signature_on_something_else_is_invalid(signer_for, judge):
    skill = make_skill()
    other_type = statement_for(skill).replace(b"model_signing/signature", b"example.test/review")
    other_subject = statement_for(make_skill(body="Other."))
    for statement in (other_type, other_subject):
        signed = with_files(skill, {SIGNATURE_FILE: signer_for().sign_statement(statement)})
        assert judge(signed, PRIVATE + REPOSITORY).status == "invalid"


def test_a_ci_job_signs_many_skills(cli, checked, repo, sigstore, monkeypatch):
    repo.write({f"skills/{name}/SKILL.md": skill_md(name) for name in ("one", "two")})
    repo.write({"skillpress.toml": PRIVATE + REPOSITORY})
    repo.write({"root.json": sigstore.trust_config.read_bytes()})
    for name, value in sigstore.job_environment().items():
        monkeypatch.setenv(name, value)
    assert cli("sign", repo.path, "--trust-config", sigstore.trust_config).code == 0
    assert [it["tier"] for it in checked(repo.path).values()] == [3, 3]


def test_a_certificate_is_renewed_only_near_its_end(signer_for, monkeypatch):
    signer = signer_for()

    def certificate():
        return json.loads(signer.sign_document(DOCUMENT))["verificationMaterial"]["certificate"]

    first = certificate()
    assert certificate() == first
    monkeypatch.setattr(keyless_signer, "_RENEWAL_MARGIN", timedelta(days=1))
    assert certificate() != first


def test_a_document_verifies_for_its_identity_alone(signer_for, sigstore):
    signer, root = signer_for(), sigstore.trust_root.read_bytes()
    bundle = signer.sign_document(DOCUMENT)
    pin = SignerPin(identity=f"{WORKFLOW}@refs/tags/*", issuer=GITHUB_ISSUER)
    assert signer.pin == claimed_signer(bundle) == pin
    next_release = signer_for(ref="refs/tags/v2").sign_document(DOCUMENT)
    assert "@refs/tags/v2" in verify_document(DOCUMENT, next_release, pin, "catalog.json", root)
    stranger = pin_identity("https://github.com/other/*", GITHUB_ISSUER)
    with pytest.raises(VerificationError, match=r"not signed by .*other.*names .*acme"):
        verify_document(DOCUMENT, bundle, stranger, "catalog.json", root)
    with pytest.raises(VerificationError, match="other content"):
        verify_document(DOCUMENT + b" ", bundle, pin, "catalog.json", root)
    with pytest.raises(VerificationError, match="another Sigstore instance"):
        verify_document(DOCUMENT, bundle, pin, "catalog.json")
    with pytest.raises(UsageError, match="not a Sigstore trusted root"):
        verify_document(DOCUMENT, bundle, pin, "catalog.json", b"{}")


def test_cosign_verifies_our_bundles(sign, signer_for, sigstore, tmp_path):
    def cosign(command, bundle, identity, *rest):
        (tmp_path / "bundle.json").write_bytes(bundle)
        options = ["--bundle", "bundle.json", "--trusted-root", sigstore.trust_root]
        options += ["--certificate-identity", identity, "--certificate-oidc-issuer", GITHUB_ISSUER]
        return subprocess.run(
            [require("cosign"), command, *options, *rest], cwd=tmp_path, capture_output=True
        )

    (tmp_path / "document").write_bytes(DOCUMENT)
    statement = json.loads(statement_for(make_skill()))
    about = ["--type", statement["predicateType"], "--digestAlg", "sha256"]
    about += ["--digest", statement["subject"][0]["digest"]["sha256"]]
    for command, bundle, rest in (
        ("verify-blob", signer_for().sign_document(DOCUMENT), ["document"]),
        ("verify-blob-attestation", sign().files[SIGNATURE_FILE].data, about),
    ):
        done = cosign(command, bundle, IDENTITY, *rest)
        assert done.returncode == 0, done.stderr
        assert cosign(command, bundle, f"{WORKFLOW}@refs/tags/v2", *rest).returncode != 0


def test_model_signing_agrees_in_both_directions(cli, checked, repo, sigstore, monkeypatch):
    repo.write({"skillpress.toml": PRIVATE + REPOSITORY, "tables/SKILL.md": skill_md("tables")})
    repo.write({"root.json": sigstore.trust_root.read_bytes()})
    folder = repo.path / "tables"

    def model_signing(action, *rest):
        options = ["--signature", folder / SIGNATURE_FILE, "--trust_config", sigstore.trust_config]
        command = [require("model_signing"), action, "sigstore", folder, *options, *rest]
        done = subprocess.run(command, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr

    model_signing("sign", "--identity_token", github_token())
    assert checked(repo.path)["tables"]["tier"] == 3
    monkeypatch.setenv("SIGSTORE_ID_TOKEN", github_token())
    assert cli("sign", folder, "--trust-config", sigstore.trust_config).code == 0
    model_signing("verify", "--identity", IDENTITY, "--identity_provider", GITHUB_ISSUER)


def test_failures_to_sign_are_explained(cli, repo, sigstore, monkeypatch):
    repo.write({"tables/SKILL.md": skill_md("tables")})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.delenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", raising=False)
    nobody = cli("sign", repo.path, "--trust-config", sigstore.trust_config)
    assert (nobody.code, "id-token: write" in nobody.err) == (2, True)
    wrong_file = cli("sign", repo.path, "--trust-config", sigstore.trust_root)
    assert (wrong_file.code, "not a Sigstore client trust" in wrong_file.err) == (2, True)
    monkeypatch.setenv("SIGSTORE_ID_TOKEN", "not-a-token")
    refused = cli("sign", repo.path, "--trust-config", sigstore.trust_config)
    assert (refused.code, "keyless signing failed" in refused.err) == (1, True)
    assert not (repo.path / "tables" / SIGNATURE_FILE).exists()
