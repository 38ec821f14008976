"""TLS settings, built once per process because loading the certificates is slow."""

import ssl
import warnings
from functools import cache

import certifi

from gleanery.crawl.http.messages import ErrorCause, FetchError

_LEGACY_SERVER_CONNECT = 0x4  # named in the ssl module only from Python 3.12


@cache
def tls_context(is_legacy: bool) -> ssl.SSLContext:
    """Trusts the system's certificates, `$SSL_CERT_FILE` and Mozilla's. Certificates are always checked."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    if is_legacy:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = ssl.TLSVersion.TLSv1
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.options |= _LEGACY_SERVER_CONNECT
    return context


def tls_error(error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "To trust its issuer, name that certificate in $SSL_CERT_FILE"
        return FetchError(ErrorCause.LASTING, f"its certificate is not trusted ({error.verify_message}). {advice}")
    return FetchError(
        ErrorCause.PASSING, f"TLS failed ({error.reason}). An old server may need `crawl.legacy_tls: true`"
    )
