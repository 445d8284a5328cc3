"""Downloads from a server on loopback that answers as OpenML does."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import fsbench
from fsbench.loading import openml
from fsbench.loading.downloads import Remote, download

ARFF = """@relation café
@attribute row numeric
@attribute größe numeric
@attribute note {a,b}
@attribute happy {FALSE,TRUE}
@attribute sad {FALSE,TRUE}
@data
{0 1, 1 0.5, 3 TRUE}
{0 2, 2 b, 4 TRUE}
{}
""".encode()
DESCRIPTION = """<oml:data_set_description xmlns:oml="http://openml.org/openml">
<oml:id>7</oml:id><oml:name>moods</oml:name><oml:version>1</oml:version><oml:format>Sparse_ARFF</oml:format>
<oml:description>x</oml:description><oml:url>{url}/data/v1/download/7/moods.arff</oml:url>
<oml:default_target_attribute>happy,sad</oml:default_target_attribute><oml:row_id_attribute>row</oml:row_id_attribute>
<oml:ignore_attribute>note</oml:ignore_attribute><oml:md5_checksum>{md5}</oml:md5_checksum>
</oml:data_set_description>"""
ERROR = (
    '<oml:error xmlns:oml="http://openml.org/openml"><oml:code>{}</oml:code><oml:message>{}</oml:message></oml:error>'
)
API, FILE = "/api/v1/xml/data/7", "/data/v1/download/7/moods.arff"


@pytest.fixture
def server(monkeypatch):
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(path := self.path.partition("?")[0])
            status, body = served.routes.get(path, (404, b"absent"))
            if status == "stall":
                release.wait(60)
                return
            self.send_response(200 if status == "cut" else status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if status == "cut" else body)

        def log_message(self, *args):
            pass

    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.url, served.requests = f"http://127.0.0.1:{served.server_port}", []
    description = DESCRIPTION.format(url=served.url, md5=hashlib.md5(ARFF).hexdigest())
    served.routes = {API: (200, description.encode()), FILE: (200, ARFF)}
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("FSBENCH_OPENML_SERVER", f"{served.url}/api/v1/xml")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("FSBENCH_OFFLINE")
    yield served
    release.set()
    served.shutdown()
    served.server_close()


def test_sparse_multilabel_data_is_fetched_once_and_verified_on_every_read(server, cli, config):
    assert "OpenML data set 7" in cli("run", config(datasets=[{"openml": 7}]), "--dry-run").stdout
    assert server.requests == []
    assert cli("fetch", config(datasets=[{"openml": 7}, "sonar"])).exit_code == 0
    data = fsbench.load_dataset(openml=7)
    assert (data.name, data.feature_names, data.y.tolist()) == ("moods", ["größe"], [[1, 0], [0, 1], [0, 0]])
    assert server.requests == [API, FILE]
    openml.locate(7).path.write_bytes(ARFF.replace(b"0.5", b"9.5"))
    assert fsbench.load_dataset(openml=7).digest == data.digest
    assert server.requests == [API, FILE, FILE]


@pytest.mark.parametrize(
    ("route", "answer", "message"),
    [
        (API, (412, ERROR.format(111, "Unknown dataset").encode()), "Unknown dataset"),
        (API, (412, ERROR.format(112, "No access granted").encode()), "No access granted"),
        (API, (502, b"<html><body>Bad gateway</body></html>"), "not OpenML's"),
        (API, ("stall", b""), "did not answer in time"),
        (FILE, ("stall", b""), "timed out"),
        (FILE, ("cut", ARFF), "download of openml-7.arff failed"),
        (FILE, (200, ARFF + b"{}\n"), "does not match"),
        (FILE, (404, b""), "404"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing_behind(server, monkeypatch, route, answer, message):
    if answer[0] == "stall":
        monkeypatch.setenv("FSBENCH_DOWNLOAD_TIMEOUT", "0.5")
        monkeypatch.setattr(openml, "_START_UP", 1 if route == API else 60)
    server.routes[route] = answer
    with pytest.raises(fsbench.InputError, match=message):
        fsbench.load_dataset(openml=7)
    assert not [path for path in openml.download_folder().rglob("*") if path.is_file()]


def test_a_failed_download_does_not_harm_a_good_copy(server):
    remote = Remote("moods.arff", server.url + FILE, f"sha256:{hashlib.sha256(ARFF).hexdigest()}")
    remote.fetch()
    server.routes[FILE] = "cut", ARFF
    with pytest.raises(OSError):
        download(remote.url, remote.checksum, remote.cached)
    assert remote.fetch().read_bytes() == ARFF


def test_offline_says_which_file_to_put_where(monkeypatch, tmp_path):
    monkeypatch.setenv("FSBENCH_DATA_DIR", str(tmp_path))
    (tmp_path / "colon.mat").write_text("another file")
    with pytest.raises(
        fsbench.InputError, match=r"Get https://.*colon.mat and save it as .*colon.mat has the wrong checksum"
    ):
        fsbench.load_dataset("colon")
    with pytest.raises(fsbench.InputError, match=r"put openml-7.json and .arff in"):
        fsbench.load_dataset(openml=7)
