"""Downloads through a private certificate authority and through proxies, all on loopback."""

import http.server
import io
import os
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import spectral_gcn as sg


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SPECTRAL_CACHE", str(tmp_path / "cache"))


class Mirror(http.server.BaseHTTPRequestHandler):
    """Answers every request with a small data set."""

    def do_GET(self):
        self.server.requests += 1
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in Path("tests/fixtures/tu").iterdir():
                archive.write(file, file.name)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content.getvalue())))
        self.end_headers()
        self.wfile.write(content.getvalue())

    def log_message(self, *_):
        pass


class Socks(Mirror):
    """Accepts a SOCKS5 connection to an IPv4 address, and then answers in the mirror's place."""

    def handle(self):
        _version, methods = self.rfile.read(2)
        self.rfile.read(methods)
        self.wfile.write(bytes([5, 0]))
        self.server.target = socket.inet_ntoa(self.rfile.read(10)[4:8])
        self.wfile.write(bytes([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
        super().handle()


@contextmanager
def serving(handler, tls=None):
    with socketserver.TCPServer(("127.0.0.1", 0), handler) as server:
        server.requests = 0
        server.address = f"127.0.0.1:{server.server_address[1]}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.mark.skipif(not shutil.which("openssl"), reason="the certificates are made by openssl")
def test_a_private_authority_is_trusted_once_the_store_has_it(monkeypatch, tmp_path):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    signed = f"-CA ca.pem -CAkey ca.key {extensions}"
    for line in [
        f"{request} -subj /CN=authority -keyout ca.key -out ca.pem",
        f"{request} -subj /CN=mirror -keyout key.pem -out cert.pem {signed}",
    ]:
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with serving(Mirror, tls) as mirror:
        with pytest.raises(ValueError, match="trust store"):
            sg.download("mutag", mirror=f"https://{mirror.address}")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert sg.download("mutag", mirror=f"https://{mirror.address}").is_dir()


def test_a_socks_proxy_is_used(monkeypatch):
    with serving(Mirror) as mirror, serving(Socks) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://{proxy.address}")
        sg.download("mutag", mirror=f"http://{mirror.address}")
    assert (mirror.requests, proxy.requests, proxy.target) == (0, 1, "127.0.0.1")


def test_an_unknown_kind_of_proxy_is_refused(monkeypatch):
    with serving(Mirror) as mirror, serving(Socks) as proxy:
        monkeypatch.setenv("https_proxy", f"gopher://{proxy.address}")
        with pytest.raises(ValueError, match="https_proxy"):
            sg.download("mutag", mirror=f"http://{mirror.address}")
    assert mirror.requests == 0
