"""A real nginx on loopback, in front of a server."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.net.authority import Authority
from tests.net.hosting.served import wait_for

RECIPE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
AROUND_RECIPE = """daemon off; master_process off; pid nginx.pid;
{}
http {{
    access_log access.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    {}
}}"""


class Nginx:
    """The recipe as shipped, but for its files, its name and where it listens.

    Other sites take whoever leaves the name out of SNI or `Host`.
    """

    def __init__(self, folder, upstream):
        if not NGINX:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("this test needs nginx")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.authority, self._folder = Authority(folder), folder
        chain, key = self.authority.issue().values()
        text, live = RECIPE.read_text(), "/etc/letsencrypt/live/play.example.org"
        for shipped, here in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "listen [::]:443 ssl;": "",
            f"{live}/fullchain.pem": str(chain),
            f"{live}/privkey.pem": str(key),
            "server_name play.example.org": "server_name localhost",
            "127.0.0.1:7777;": f"127.0.0.1:{upstream};",
        }.items():
            assert shipped in text
            text = text.replace(shipped, here)
        others = f"server {{ listen 127.0.0.1:{self.port} ssl; ssl_reject_handshake on; }}"
        others += (
            f"server {{ listen 127.0.0.1:{self.port}; server_name 127.0.0.1; return 404;"
            f" ssl_certificate {chain}; ssl_certificate_key {key}; }}"
        )
        limits = "".join(re.findall(r"^#     (.*)", text, re.MULTILINE))
        assert "worker_connections" in limits
        (folder / "nginx.conf").write_text(AROUND_RECIPE.format(limits, others + text))
        self.tls = ssl.create_default_context(cafile=self.authority.root)

    def start(self):
        self._process = subprocess.Popen(
            [NGINX, "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"]
        )
        wait_for(self._listens)

    def _listens(self):
        assert self._process.poll() is None
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def stop(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
