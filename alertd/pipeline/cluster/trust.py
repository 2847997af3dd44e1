"""Who belongs to a cluster: whoever holds its one certificate and key, and runs the same version and models.

Dask lets any member run code on the others, so separate keys for each would protect nothing.
"""

import ssl
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from distributed.security import Security

from alertd.config.settings import Cluster
from alertd.inference.cache import MODELS
from alertd.records.errors import UsageError

_VALID = timedelta(days=3650)


def edition() -> str:
    return ", ".join([f"alertd {version('alertd')}", *(model.folder(Path()).name for model in MODELS)])


def make_certificate(path: Path) -> None:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "alertd cluster")])
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - timedelta(days=1), now + _VALID
    ).sign(key, hashes.SHA256())
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise UsageError(f"{path}: exists already; a new one would lock out the machines that hold it") from None
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(certificate.public_bytes(Encoding.PEM) + secret)


def security(cluster: Cluster) -> Security:
    path = str(cluster.certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
    except OSError as error:
        reason = "holds no certificate and key" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"{path}: {reason}; copy it from where `alertd cluster certificate` made it") from error
    files = {f"tls_{role}_cert": path for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=path, **files)
