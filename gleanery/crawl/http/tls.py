"""Trusted root certificates, TLS settings, and what to say when a handshake fails."""

import os
import ssl
import warnings
from functools import cache
from pathlib import Path

import certifi

from gleanery.crawl.http.messages import ErrorCause, FetchError
from gleanery.errors import GleaneryError
from gleanery.messages import Message, technical

_LEGACY_SERVER_CONNECT = 0x4  # named in the ssl module only from Python 3.12
_OTHER_NAME = (62, 64)  # OpenSSL's codes for a host name and an IP address that the certificate does not list
_OUT_OF_DATE = (9, 10)  # not yet valid, and expired


def root_files() -> list[str]:
    """The files of trusted roots: Mozilla's, the system's and `$SSL_CERT_FILE`, which OpenSSL would use alone."""
    system, own = ssl.get_default_verify_paths().openssl_cafile, os.environ.get("SSL_CERT_FILE")
    if own:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(own)
        except OSError as error:
            key = "fetch.roots_empty" if isinstance(error, ssl.SSLError) else "fetch.roots_unreadable"
            raise GleaneryError(Message(key, path=own)) from None
    return [path for path in (certifi.where(), system, own) if path and Path(path).is_file()]


def new_context() -> ssl.SSLContext:
    """A client's context that trusts the system's store and `root_files`."""
    context = ssl.create_default_context()
    for path in root_files():
        context.load_verify_locations(path)
    return context


@cache
def tls_context(is_legacy: bool) -> ssl.SSLContext:
    """The crawl's context, built once because loading certificates is slow. Certificates are always checked."""
    context = new_context()
    if is_legacy:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = ssl.TLSVersion.TLSv1
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.options |= _LEGACY_SERVER_CONNECT
    return context


def tls_error(error: OSError, host: str, is_legacy: bool) -> FetchError:
    """The cause of a failed handshake. Old servers often just hang up, which is no `SSLError`."""
    if not isinstance(error, ssl.SSLCertVerificationError):
        reason = getattr(error, "reason", None)
        cause = technical(reason) if reason else Message("fetch.hung_up")
        return FetchError(ErrorCause.PASSING, Message("fetch.tls" if is_legacy else "fetch.tls_old", cause=cause))
    if error.verify_code in _OTHER_NAME:
        return FetchError(ErrorCause.LASTING, Message("fetch.tls_other_name", host=host))
    key = "fetch.tls_out_of_date" if error.verify_code in _OUT_OF_DATE else "fetch.tls_untrusted"
    return FetchError(ErrorCause.LASTING, Message(key, cause=technical(error.verify_message)))
