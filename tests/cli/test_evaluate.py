"""`mkb evaluate`, `mkb-train` and the worked domain in examples/listings."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import MKB, answer, run

pytestmark = pytest.mark.usefixtures("workplace")

LISTINGS = Path(__file__).parents[2] / "examples/listings"
CUSTOMERS = [LISTINGS.with_name("customers") / name for name in ("shop.csv", "crm.sql")]
HEADER = "source\tsource_path\ttarget\ttarget_path\n"


def write_suite(name, schemas, gold, **settings):
    folder = Path(name)
    (folder / "schemas").mkdir(parents=True)
    (folder / "suite.json").write_text(json.dumps(settings))
    (folder / "gold.tsv").write_text(HEADER + "".join("\t".join(line.split()) + "\n" for line in gold))
    for file, text in schemas.items():
        (folder / "schemas" / file).write_text(text)
    return folder


def native(*paths):
    return json.dumps({"elements": [{"path": path} for path in paths]})


def secret_suite(name="secret"):
    """Only a confirmed mapping can tell what these sources' columns mean, and each source has one of its own."""
    schemas = {"hub.mkb.json": native("/shelf", "/aisle", "/crate", "/depot")}
    gold = []
    for source, own in zip("abcd", ("/wombat", "/tulip", "/granite", "/violin"), strict=True):
        schemas[f"{source}.mkb.json"] = native("/k7", "/zq", own)
        gold += [f"{source} /k7 hub /crate", f"{source} /zq hub /aisle"]
    return write_suite(name, schemas, gold, mediated="hub")


def half_right_suite():
    """The matcher takes the columns at their word, and the gold agrees about `email` alone."""
    schemas = {"a.csv": "email,città\nann@example.org,Boston\n"}
    schemas["b.mkb.json"] = native("/email", "/città")
    return write_suite("half", schemas, ["a /email b /email", "a /città b /email"])


def evaluate(*arguments, by="protocol"):
    return {row[by]: row for row in answer("evaluate", *map(str, arguments))}


def experiment(name, *arguments):
    return evaluate(LISTINGS, "--protocol", "warm", "--experiment", name, *arguments, by="variant")


def test_the_walk_through_the_worked_domain():
    path = f"{Path(MKB).parent}:{os.environ['PATH']}"
    shown = subprocess.run(
        [LISTINGS / "walk"], capture_output=True, text=True, check=True, env={**os.environ, "PATH": path}
    )
    before, after = shown.stdout.split("$ mkb match")[1:]
    for source, target in (("at", "harbour"), ("code", "hull-id"), ("cots", "berths"), ("via/who", "broker/name")):
        assert re.search(rf"^/item/{source} +/boat/{target} ", before, re.MULTILINE)
    assert re.search(r"^/item/figures/length .* a kind of length", before, re.MULTILINE)
    assert re.search(r"^/item/figures/length +/boat/size/overall-length ", after, re.MULTILINE)
    assert re.search(r"^/item/hits +- +confirmed", after, re.MULTILINE)
    assert "a kind of" not in after


def test_figures_follow_their_definitions():
    row = evaluate(half_right_suite())["cold"]
    assert (row["tasks"], row["top1"], row["mrr"], row["f1"]) == (1, 0.5, 0.75, 0.5)
    assert re.search(r"^half +cold +1 +0\.500 ", run("evaluate", "half").stdout, re.MULTILINE)


def test_feedback_counts_the_corrections():
    row = evaluate(half_right_suite(), "--experiment", "feedback")["cold"]
    assert (row["elements"], row["corrections"]) == (2, 1)


@pytest.mark.parametrize("method", ["auto", "lsd", "combination"])
def test_protocols_tell_the_matcher_what_they_say(method):
    rows = evaluate(secret_suite(), "--method", method)
    assert {protocol: row["tasks"] for protocol, row in rows.items()} == {"cold": 4, "few": 10, "warm": 4}
    assert rows["cold"]["top1"] <= 0.5
    assert rows["few"]["top1"] == rows["warm"]["top1"] == 1
    rows = evaluate("secret", "--method", method, "--protocol", "one", "--protocol", "unseen", "--splits", 2)
    assert (rows["one"]["tasks"], rows["unseen"]["tasks"]) == (6, 2)
    assert rows["unseen"]["top1"] <= 0.5, "every other mapping touches the target"


def test_a_tested_mapping_is_never_known():
    suite = secret_suite()
    gold = [f"{s}\t/k7\thub\t/{t}\n" for s, t in zip("abcd", ("shelf", "aisle", "crate", "depot"), strict=True)]
    (suite / "gold.tsv").write_text(HEADER + "".join(gold))
    rows = evaluate(suite, "--protocol", "few", "--protocol", "warm", "--protocol", "sources")
    assert [row["top1"] for row in rows.values()] == [0, 0, 0]


def test_a_folder_of_suites_has_means():
    half_right_suite()
    secret_suite()
    rows = evaluate(".", "--protocol", "warm", by="suite")
    assert {suite: row["top1"] for suite, row in rows.items()} == {"half": 0.5, "secret": 1, "MEAN": 0.75}


def test_the_lsd_papers_experiments():
    stages = experiment("stages")
    whole = stages["and XML learner"]["top1"]
    assert whole >= 0.9
    assert whole >= stages["meta-learner"]["top1"] > max(stages["name alone"]["top1"], stages["bayes alone"]["top1"])
    lesions = experiment("lesions")
    assert lesions["all of LSD"]["top1"] == whole
    assert {"no name", "no xml", "no recognisers", "no constraints"} <= lesions.keys()
    information = experiment("information")
    assert information["schema alone"]["top1"] < whole
    assert information["schema alone"]["lost"] > 0
    samples = experiment("samples", "--method", "lsd")
    assert samples["0 samples"]["top1"] < samples["20 samples"]["top1"] == whole


def test_the_corpus_based_papers_experiments():
    methods = experiment("methods")
    assert methods["combination, ASWD"]["top1"] > methods["basic"]["top1"]
    assert methods["combination, ASWD"]["gained"] > methods["combination, ASWD"]["lost"]
    growth = experiment("growth", "--method", "combination")
    assert growth["0% of mappings"]["top1"] < growth["100% of mappings"]["top1"] == methods["combination, ASWD"]["top1"]


def test_a_learner_alone_has_no_help_from_recognisers():
    shutil.copytree(LISTINGS, "plain")
    Path("plain/domain.json").write_text(
        json.dumps({**json.loads((LISTINGS / "domain.json").read_text()), "recognisers": []})
    )
    plain = evaluate("plain", "--protocol", "warm", "--experiment", "stages", by="variant")
    assert experiment("stages")["name alone"] == {**plain["name alone"], "suite": "listings"}


def test_a_store_is_measured_like_its_suite_and_left_as_it_was(monkeypatch):
    monkeypatch.setenv("MKB_DATA", "kb")
    run("import", str(LISTINGS / "schemas"))
    assert "nothing to measure" in run("evaluate", code=1).stderr
    run("domain", "boat", "--set", str(LISTINGS / "domain.json"))
    run("import", "--mappings", str(LISTINGS / "gold.tsv"))
    for site in ("anchorage", "boatmart", "coastal", "deckhand"):
        run("samples", site, str(LISTINGS / f"samples/{site}.xml"))
        run("confirm", site, "boat", "--complete")
    history = answer("history")
    expected = evaluate(LISTINGS, "--method", "lsd", "--protocol", "sources")["sources"]
    assert evaluate("--method", "lsd") == {"sources": {**expected, "suite": "store"}}
    assert answer("history") == history

    Path("boat.dtd").write_text(
        (LISTINGS / "schemas/boat.dtd").read_text().replace("berths?, ", "").replace("<!ELEMENT berths (#PCDATA)>", "")
    )
    run("import", "boat.dtd")
    assert evaluate("--method", "lsd")["sources"]["tasks"] == 4, "a constraint on a label that is gone is set aside"


def test_only_what_a_store_decided_is_judged(monkeypatch):
    monkeypatch.setenv("MKB_DATA", "kb")
    for name in ("a", "b"):
        Path(f"{name}.mkb.json").write_text(native("/order/email", "/order/city"))
    run("import", "a.mkb.json", "b.mkb.json")
    run("confirm", "a", "b", "/order/email=/order/email")
    assert evaluate()["sources"]["f1"] == 1


def test_a_suite_may_be_saved_as_people_save_files():
    suite = half_right_suite()
    expected = evaluate(suite)
    table = suite / "schemas/a.csv"
    table.write_text(table.read_text().replace(",", ";"), encoding="utf-16")
    (suite / "schemas/.DS_Store").write_bytes(b"\0\0\0\1")
    gold = suite / "gold.tsv"
    gold.write_text(gold.read_text().removeprefix(HEADER) + "\n", encoding="utf-8-sig", newline="\r\n")
    assert evaluate(suite) == expected


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("gold.tsv", HEADER + "a\t/mail\tb\t/email\n", 'gold.tsv: The schema "a" has no element "/mail"'),
        ("gold.tsv", HEADER + "c\t/email\tb\t/email\n", 'no schema "c"'),
        ("gold.tsv", HEADER + "a,/email,b,/email\n", "Line 2 has fewer than four cells"),
        ("gold.tsv", "", "gold.tsv is missing or empty"),
        ("suite.json", "{", "suite.json: "),
        ("suite.json", '{"mediated": "hub"}', 'no schema "hub"'),
        ("suite.json", '{"schemas": "elsewhere"}', "elsewhere is missing or empty"),
        ("suite.json", '{"protocols": ["hot"]}', 'no protocol "hot"'),
        ("schemas/a.xml", "<a/>", 'a second schema with the id "a"'),
        ("schemas/c.xml", "<a>", "c.xml: "),
        ("samples/c.xml", "<a/>", "No schema has this name"),
    ],
)
def test_a_faulty_suite_is_refused_with_the_cause(file, text, words):
    path = half_right_suite() / file
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    assert words in run("evaluate", "half", code=1).stderr


def test_wrong_requests_are_refused():
    half_right_suite()
    assert "no suite.json" in run("evaluate", "nowhere", code=1).stderr
    assert 'no experiment "magic"' in run("evaluate", "half", "--experiment", "magic", code=1).stderr
    assert "onto a domain" in run("evaluate", "half", "--method", "lsd", code=1).stderr


def train(output, *arguments, code=0):
    command = [Path(MKB).with_name("mkb-train"), "suites", "--output", output, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, check=False)
    assert done.returncode == code, done.stderr
    return Path(output).read_bytes() if code == 0 else done.stderr


@pytest.fixture
def suites():
    shutil.copytree(LISTINGS, "suites/boats")
    secret_suite("suites/secret")
    half_right_suite().rename("suites/half")


def test_training_gives_the_same_model_each_time_with_no_names_in_it(suites, monkeypatch):
    model = train("first.bin")
    assert train("second.bin") == model
    words = {word.lower() for file in LISTINGS.glob("s*/*") for word in re.findall(rb"[A-Za-z]{6,}", file.read_bytes())}
    assert len(words) > 50
    assert not [word for word in words | {b"boats", b"secret"} if word in model.lower()]

    built_in = answer("match", *CUSTOMERS)
    monkeypatch.setenv("MKB_FUSION_MODEL", "first.bin")
    assert answer("match", *CUSTOMERS) != built_in
    assert evaluate("suites/boats", "--protocol", "warm")["warm"]["top1"] >= 0.8


def test_a_suite_is_held_out_with_its_relatives(suites):
    without = train("without.bin")
    secret_suite("suites/depot-one")
    secret_suite("suites/depot-two")
    assert train("held.bin", "--hold-out", "depot-one") == without
    assert train("with.bin") != without
    assert 'no suite "depot"' in train("none.bin", "--hold-out", "depot", code=1)


def test_a_held_out_model_owes_nothing_to_its_suite(suites):
    train("all.bin", "--held-out-models", "before")
    Path("suites/secret/gold.tsv").write_text(Path("suites/secret/gold.tsv").read_text().replace("/crate", "/depot"))
    train("all.bin", "--held-out-models", "after")
    assert Path("before/secret.bin").read_bytes() == Path("after/secret.bin").read_bytes()
    assert Path("before/half.bin").read_bytes() != Path("after/half.bin").read_bytes()
