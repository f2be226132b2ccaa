"""Requests past the stated limits, sent to a server that has too little memory and processor time to try them."""

import io
import json
import socket
import zipfile

import pytest
from program import serving

CAPS = ["prlimit", f"--data={1 << 30}", "--cpu=60"]


def elements(count):
    return {"elements": [{"path": f"/c{number}"} for number in range(count)]}


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE r [<!ENTITY e0 "laugh">{entities}]><r>&e10;</r>'


def archive_that_claims_2_gb():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.csv", "a,b\n" * 100_000)
        archive.filelist[0].file_size = 2_000_000_000
    return packed.getvalue()


def upload(filename, make):
    return pytest.param("PUT", f"schemas/s?filename={filename}", make, id=filename)


def match(name, make):
    return pytest.param("POST", "match", lambda: json.dumps(make()), id=name)


@pytest.fixture
def server(workplace):
    with serving(launcher=CAPS) as capped:
        yield capped
        assert capped.call("GET", "stats")["revision"] == 0


@pytest.mark.parametrize(
    ("method", "path", "make"),
    [
        upload("wide.csv", lambda: ",".join(f"c{number}" for number in range(1_000_000))),
        upload("many.mkb.json", lambda: json.dumps(elements(50_001))),
        upload("deep.json", lambda: '{"a":' * 1_000_000),
        upload("deep.xml", lambda: "<a>" * 1_000_000),
        upload("laughs.xml", laughs),
        upload("big.zip", archive_that_claims_2_gb),
        match("matrix", lambda: {"source": elements(20_000), "target": elements(20_000), "matrix": True}),
        match("candidates", lambda: {"source": elements(20_000), "target": elements(20_000), "top_k": 20_000}),
        pytest.param("POST", "match", lambda: "[" * 10_000_000, id="nesting"),
        pytest.param("POST", "schemas", lambda: "{}\n" * 5_000_000, id="lines"),
    ],
)
def test_too_much_is_refused(server, method, path, make):
    refusal = server.request(method, f"/v1/{path}", content=make())
    assert refusal.status_code == 413, refusal.text


def test_a_body_past_the_limit_is_refused_before_it_is_sent(server):
    with socket.create_connection((server.base_url.host, server.base_url.port), 60) as connection:
        connection.sendall(b"PUT /v1/schemas/s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
        assert connection.recv(99).startswith(b"HTTP/1.1 413")
