"""A `rediss://` broker, on a real Redis with a certificate of its own."""

import shutil
import socket
import subprocess

import pytest

from gleanery.errors import GleaneryError
from gleanery.project.cluster_settings import load_cluster
from resources.cluster.joining import _check_broker


@pytest.fixture
def port(local_cluster, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{make} {files}".split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem"
    command = [local_cluster.find_program("redis-server"), *options.split(), "--tls-auth-clients", "no"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield port
        finally:
            server.kill()


def test_a_broker_needs_a_trusted_certificate_for_its_name(port, tmp_path):
    from dagster_celery.make_app import make_app

    def checked(address):
        (path := tmp_path / "cluster.yaml").write_text(f"database: postgresql://db.invalid/a\nbroker: {address}\n")
        _check_broker(url := load_cluster(path).broker_url, path)
        return url

    trust = f"?ssl_ca_certs={tmp_path}/cert.pem"
    for address in (f"rediss://127.0.0.1:{port}/0", f"rediss://localhost:{port}/0{trust}"):
        with pytest.raises(GleaneryError, match="certificate verify failed"):
            checked(address)
    url = checked(f"rediss://127.0.0.1:{port}/0{trust}")
    with make_app({"broker": url, "backend": url, "set_as_current": False}) as celery:
        assert celery.send_task("anything", queue="crawls").state == "PENDING"
        assert celery.backend.client.keys("crawls*")
