"""The real `mkb` program. A test that takes `store` runs twice: on a folder, and through a server."""

import contextlib
import json
import os
import pty
import re
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
from program import MKB, answer, run, serving

SECRET = "a-secret-of-some-length"
ORDERS = "ph,sex,first,last\n206-555-0101,M,Ann,Quillfeather\n206-555-0199,F,Bob,Marsh\n"
CRM = [
    {"path": "/phone", "required": True, "values": ["425-555-0123"]},
    {"path": "/gender", "enumeration": ["male", "female"]},
    {"path": "/name"},
]


@pytest.fixture(autouse=True)
def files(workplace):
    Path("orders.csv").write_text(ORDERS)
    Path("crm.mkb.json").write_text(json.dumps({"elements": CRM}))


def pairs(mapping):
    return {(pair["source"], pair["target"]) for pair in mapping["correspondences"]}


def on_terminal(*arguments):
    screen, program = pty.openpty()
    shown = b""
    with subprocess.Popen([MKB, *arguments], stdout=program, stderr=program):
        os.close(program)
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    return shown.decode()


@pytest.fixture(params=["folder", "server"])
def store(request, monkeypatch):
    with contextlib.ExitStack() as stack:
        if request.param == "folder":
            monkeypatch.setenv("MKB_DATA", "kb")
        else:
            Path("tokens").touch(0o600)
            Path("tokens").write_text(f"ann write {SECRET}\n")
            monkeypatch.setenv("MKB_SERVER", stack.enter_context(serving("--tokens", "tokens")).url)
            monkeypatch.setenv("MKB_TOKEN", SECRET)
        run("import", "orders.csv", "crm.mkb.json")
        yield


def test_match_needs_no_store():
    assert re.search(r"^/ph +/phone +[01]\.\d\d ", run("match", "orders.csv", "crm.mkb.json").stdout, re.MULTILINE)
    reply = answer("match", "orders.csv", "crm.mkb.json", "--top-k", "2", "--matrix", "--explain", "--one-to-one")
    assert reply["matrix"]["columns"] == ["/phone", "/gender", "/name"]
    assert reply["matches"][0]["candidates"][0]["explanation"]["reason"]
    assert sorted(os.listdir()) == ["crm.mkb.json", "orders.csv"]


def test_every_command_has_examples():
    commands = re.findall(r"^  (\w[\w-]*)  ", run("--help").stdout, re.MULTILINE)
    assert len(commands) > 20
    for command in commands:
        assert f"Examples:\n  mkb {command} " in run(command, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("match orders.csv missing.csv", 1, "missing.csv"),
        ("match orders.csv crm.mkb.json --method best", 1, "combination"),
        ("match orders.csv crm.mkb.json --data nowhere", 1, "nowhere"),
        ("match orders.csv crm.mkb.json --top-k many", 2, "--top-k"),
        ("match orders.csv", 2, "TARGET"),
        ("match orders.csv crm.mkb.json --target-format sheet", 1, "--target-format"),
        ("inspect orders.csv --root 'a main=b'", 1, 'named "a main=b". Give --root one of'),
        ("load orders.csv --data kb", 1, "Line 1"),
        ("mtach", 2, "mtach"),
        ("list", 2, "--data"),
        ("list --data a --server b", 2, "not both"),
        ("confirm a b ph --data kb", 2, "/ph=/contact/phone"),
        ("import orders.csv ./orders.csv --data kb", 2, "--id"),
        ("import missing.csv --data kb", 1, "missing.csv"),
        ("forget orders '' --data kb", 2, "TARGET is empty"),
        ("serve --data kb --host 0.0.0.0", 1, "--tokens"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(arguments, code, words):
    assert words in run(*shlex.split(arguments), code=code).stderr
    assert sorted(os.listdir()) == ["crm.mkb.json", "orders.csv"]


def test_a_files_name_makes_an_id_unless_letters_would_be_lost():
    for name in ("Café orders (2).csv", "注文2024.csv"):
        Path(name).write_text(ORDERS)
    assert answer("import", "Café orders (2).csv", "--data", "kb")["items"][0]["id"] == "Cafe_orders_2"
    assert "--id" in run("import", "注文2024.csv", "--data", "kb", code=2).stderr


def test_tables_align_and_keep_control_characters_from_the_terminal():
    elements = [{"path": path, "type": "string"} for path in ("/電話番号", "/e\u0301", "/\x1b[2J\x9b")]
    Path("odd.mkb.json").write_text(json.dumps({"elements": elements}))
    lines = run("inspect", "odd.mkb.json").stdout.splitlines()
    assert [line.index("string") for line in lines[1:4]] == [18 - 4, 18 + 1, 18]
    shown = on_terminal("inspect", "odd.mkb.json")
    assert "\x1b[1mPATH" in shown
    assert "/\\u001b[2J\\u009b" in shown
    as_json = on_terminal("inspect", "odd.mkb.json", "--json")
    assert "\x9b" not in as_json
    assert json.loads(as_json)["elements"][2]["path"] == elements[2]["path"]


def test_review_from_proposal_to_undo(store):
    run("match", "orders", "crm", "--gate", "--precision", "1", code=3)
    assert pairs(answer("confirm", "orders", "crm", "--take", "ph", "--reject", "/first=/gender")) == {
        ("/ph", "/phone")
    }
    revision = answer("confirm", "orders", "crm", "sex=gender", "--complete")["revision"]
    assert "4 confirmed" in run("match", "orders", "crm", "--gate").stdout
    assert "+1 correspondences" in run("history", "orders", "crm").stdout
    run("undo", str(revision))
    assert pairs(answer("show", "orders", "crm")) == {("/ph", "/phone")}
    assert pairs(answer("confirm", "orders", "crm", "--withdraw", "/ph")) == set()
    assert "/nope" in run("confirm", "orders", "crm", "--take", "/nope", code=1).stderr


def test_schemas_from_import_to_forgetting(store):
    Path("more").mkdir()
    Path("more/orders.csv").write_text("ph,sex,first,last,zip\n206-555-0101,M,Ann,Li,98101\n")
    Path("more/broken.xlsx").write_text("no workbook")
    mixed = run("import", "more", code=1)
    assert "broken.xlsx" in mixed.stderr
    assert "new version" in mixed.stdout
    assert re.search(r"added +/zip", run("diff", "orders").stdout)
    assert [version["format"] for version in answer("list", "versions", "orders")["items"]] == ["csv", "csv"]
    Path("names.csv").write_text("name,phone\nZed,206-555-0000\n")
    run("samples", "crm", "names.csv")
    assert "Zed" in run("show", "crm").stdout
    assert answer("search", "gender")["items"][0]["schema"] == "crm"
    assert answer("search", "--like", "orders.csv")["items"][0]["schema"] == "orders"
    run("forget", "orders")
    assert [schema["id"] for schema in answer("list")["items"]] == ["crm"]


def test_domains_and_retraining(store):
    Path("domain.json").write_text('{"synonyms": [["ph", "phone"]]}')
    run("domain", "crm", "--set", "domain.json")
    assert answer("domain", "crm", "--create")["synonyms"] == [["ph", "phone"]]
    run("confirm", "orders", "crm", "/ph=/phone")
    assert "Retraining [" in on_terminal("retrain")
    assert answer("show")["trained_revision"] > 0
    run("domain", "crm", "--drop")
    assert answer("list", "domains")["items"] == []


def test_mappings_go_out_and_come_back(store):
    confirmed = pairs(answer("confirm", "orders", "crm", "/ph=/phone", "/last=/name"))
    assert "CREATE VIEW" in run("export", "orders", "crm", "--format", "sql").stdout
    for name in ("csv", "sssom", "alignment"):
        Path(name).mkdir()
        run("export", "orders", "crm", "--format", name, "--output", f"{name}/orders-to-crm.txt")
        run("forget", "orders", "crm")
        run("import", "--mappings", name)
        assert pairs(answer("show", "orders", "crm")) == confirmed


def test_apply_writes_only_what_is_settled(store):
    run("confirm", "orders", "crm", "/ph=/phone", "/sex=/gender", "/first=/name", "/last=/name")
    Path("out.csv").write_text("precious")
    assert "/name" in run("apply", "orders.csv", "--to", "crm", "--output", "out.csv", code=1).stderr
    assert [file.read_text() for file in Path().glob("out*")] == ["precious"]

    Path("rules.json").write_text('{"rules": {"/name": {"kind": "concatenate"}}}')
    run("confirm", "orders", "crm", "--file", "rules.json")
    assert "/gender" in run("apply", "orders.csv", "--to", "crm", "--gate", code=3).stderr
    assert re.search(r"M +male", run("value-map", "orders", "crm", "gender", "--confirm").stdout)
    Path("march.csv").write_text("last,first,sex,ph\nLi,Cy,F,206-555-0142\n")
    written = run("apply", "march.csv", "--as", "orders", "--to", "crm", "--gate").stdout
    assert written.lstrip("\ufeff").splitlines() == ["phone,gender,name", "206-555-0142,female,Cy Li"]


def test_a_new_column_stops_the_pipeline_until_it_is_decided(store):
    run("confirm", "orders", "crm", "/ph=/phone", "--complete")
    Path("orders.csv").write_text("ph,sex,first,last,shoe size\n206-555-0101,M,Ann,Li,43\n")
    run("import", "orders.csv")
    assert re.search(r"/shoe size .* review", run("match", "orders", "crm", "--gate", code=3).stdout)
    assert "/shoe size" in run("apply", "orders.csv", "--to", "crm", code=1).stderr
    run("confirm", "orders", "crm", "--no-match", "shoe size")
    run("match", "orders", "crm", "--gate")


def test_long_work_shows_its_progress_on_a_terminal():
    run("import", "orders.csv", "crm.mkb.json", "--data", "kb")
    run("confirm", "orders", "crm", "/ph=/phone", "--complete", "--data", "kb")
    assert "Applying [" in on_terminal("apply", "orders.csv", "--to", "crm", "--output", "out.csv", "--data", "kb")
    assert "Dumping [" in on_terminal("dump", "--output", "kb.jsonl", "--data", "kb")


def test_a_store_survives_dump_and_backup(store):
    mapping = answer("confirm", "orders", "crm", "/ph=/phone")
    run("dump", "--output", "kb.jsonl")
    assert Path("kb.jsonl").stat().st_mode & 0o077 == 0
    run("load", "kb.jsonl", "--data", "loaded")
    run("backup", "copy", "--data", "kb")
    run("restore", "copy", "--data", "restored")
    run("restore", "copy", "--data", "loaded", code=1)
    for folder in ("loaded", "restored"):
        assert answer("check", "--data", folder)["rebuilt"]
        assert answer("show", "orders", "crm", "--data", folder) == mapping


@pytest.mark.parametrize("command", ["forget orders", "import orders.csv --masked"])
def test_values_have_left_a_folder_when_the_command_ends(command):
    def holders():
        return [file for file in Path("kb").rglob("*") if file.is_file() and b"feather" in file.read_bytes()]

    run("import", "orders.csv", "--data", "kb")
    assert holders()
    run(*command.split(), "--data", "kb")
    assert holders() == []


def test_sigterm_finishes_the_request_under_way():
    with serving() as server:
        address = (server.base_url.host, server.base_url.port)
        with socket.create_connection(address, 20) as idle, socket.create_connection(address, 20) as busy:
            head = f"Host: localhost\r\nContent-Length: {len(ORDERS)}\r\nExpect: 100-continue\r\n\r\n"
            busy.sendall(f"PUT /v1/schemas/late?filename=o.csv HTTP/1.1\r\n{head}".encode())
            assert busy.recv(99).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            assert idle.recv(1) == b""
            busy.sendall(ORDERS.encode())
            assert busy.recv(999).startswith(b"HTTP/1.1 201")
        assert server.process.wait(60) == 0
    assert answer("show", "late", "--data", "kb")["version"] == 1
