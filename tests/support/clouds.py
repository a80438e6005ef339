"""Dummy credentials for Bedrock and Vertex AI, and addresses that all lead to the stand-in."""

import json
import os
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

AWS_KEYS = {"AWS_ACCESS_KEY_ID": "dummy-id", "AWS_SECRET_ACCESS_KEY": "dummy-secret"}


def variables_for(cloud, url, folder):
    """They also hide the machine's own credential files, and keep the libraries from its metadata address."""
    common = {"DEBATEBOT_CLOUD": cloud, "AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
    common |= {"AWS_CONFIG_FILE": str(folder / "aws"), "CLOUDSDK_CONFIG": str(folder / "gcloud")}
    common |= dict.fromkeys(("AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull)
    if cloud != "vertex":
        addresses = {"ANTHROPIC_BEDROCK_BASE_URL": url, "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": f"{url}/anthropic"}
        return common | addresses | AWS_KEYS | {"AWS_REGION": "eu-west-1"}
    account = {"type": "service_account", "project_id": "acme", "client_email": "bot@acme.example"}
    (folder / "google.json").write_text(json.dumps(account | {"private_key": _key(), "token_uri": f"{url}/token"}))
    return common | {
        "CLOUD_ML_REGION": "europe-west1",
        "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
        "ANTHROPIC_VERTEX_BASE_URL": f"{url}/v1",
        "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "google.json"),
    }


def isolate(monkeypatch, variables):
    """Leaves only these of the clouds' variables."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@cache
def _key():
    key = rsa.generate_private_key(65537, 1024)  # each sign-in checks the key, which is slow for a long one
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()
