from urllib.parse import parse_qs

import pandas as pd
import polars as pl
import pytest

import mkb

PEOPLE = {
    "email": ["ada@example.org", "bo@example.org", "cy@example.org"],
    "zip": ["00501", None, "94110"],
    "tel/fax": ["+44 20 7946 0001", "NA", 'ask "Cy", or\nwrite'],
}
CRM = {"Postcode": ["10001", "60601"], "Email": ["di@example.com", "ed@example.com"], "Phone": ["555-0101", "555-0102"]}
ANSWERS = {"email": "Email", "zip": "Postcode", "tel/fax": "Phone"}

each_library = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


def rows(frame, *columns):
    lists = [[None if pd.isna(value) else value for value in frame[name].to_list()] for name in columns]
    return list(zip(*lists, strict=True))


def stored(client):
    return set(rows(client.decisions("people", "crm"), "source", "target", "decision"))


@pytest.fixture
def pair(kb):
    kb.add("people", pd.DataFrame(PEOPLE))
    kb.add("crm", pd.DataFrame(CRM))
    return kb


@pytest.fixture
def colleague(pair):
    token = parse_qs(pair.review_url("people", "crm").partition("?")[2])["token"][0]
    with mkb.Client(pair.url, token=token) as client:
        yield client


@each_library
def test_matches_a_frame_onto_a_file_and_stores_nothing(kb, library, tmp_path):
    target = tmp_path / "crm.sql"
    target.write_text("CREATE TABLE contact (email text, zip text);")
    proposal = kb.match(library.DataFrame(PEOPLE), str(target))
    assert isinstance(proposal, library.DataFrame)
    assert list(proposal.columns) == ["source", "target", "decision", "score", "reason"]
    assert rows(proposal, "source", "target")[:2] == [("/email", "/contact/email"), ("/zip", "/contact/zip")]
    assert kb.request("GET", "/v1/stats")["schemas"] == 0


@each_library
def test_a_proposal_can_be_confirmed_as_it_is(pair, library):
    pair.library = library.__name__
    pair.confirm("people", "crm", {"tel/fax": None})
    proposal = pair.match("people", "crm")
    pair.confirm("people", "crm", proposal)
    assert isinstance(proposal, library.DataFrame)
    assert stored(pair) == {(*row, "confirmed") for row in rows(proposal, "source", "target")}
    assert ("/tel~1fax", None, "confirmed") in stored(pair)
    assert set(pair.match("people", "crm")["decision"]) == {"confirmed"}


def test_a_rejected_pair_is_not_proposed(pair):
    pair.reject("people", "crm", {"email": "Email"})
    assert ("/email", "/Email") not in rows(pair.match("people", "crm"), "source", "target")


def test_the_matrix_has_a_score_for_every_pair(kb):
    matrix = kb.similarity(pd.DataFrame(PEOPLE), pd.DataFrame(CRM))
    assert matrix.shape == (3, 3)
    assert matrix.loc["/email"].idxmax() == "/Email"
    polars = kb.similarity(pl.DataFrame(PEOPLE), pl.DataFrame(CRM))
    assert polars["source"].to_list() == list(matrix.index)
    assert polars["/Email"].to_list() == list(matrix["/Email"])


@each_library
def test_apply_keeps_values_as_they_are(pair, library):
    pair.confirm("people", "crm", ANSWERS)
    result = pair.apply("people", "crm", library.DataFrame(PEOPLE))
    assert isinstance(result, library.DataFrame)
    assert list(result.columns) == list(CRM)
    assert rows(result, *ANSWERS.values()) == list(zip(*PEOPLE.values(), strict=True))


@each_library
@pytest.mark.filterwarnings("ignore:.*is not a number")
def test_apply_answers_with_a_row_for_each_row(pair, library):
    pair.confirm("people", "crm", ANSWERS)
    table = [("a@example.org", "1", "2"), (None, None, None), tuple(PEOPLE), ("Total", "1", None)]
    frame = library.DataFrame(dict(zip(PEOPLE, map(list, zip(*table, strict=True)), strict=True)))
    assert rows(pair.apply("people", "crm", frame), *ANSWERS.values()) == table

    pair.add("mails", library.DataFrame({"email": PEOPLE["email"]}))
    pair.confirm("mails", "crm", {"email": "Email"})
    gaps = [None, "a;b", None]
    assert rows(pair.apply("mails", "crm", library.DataFrame({"email": gaps})), "Email") == [(gap,) for gap in gaps]


def test_apply_warns_of_values_that_do_not_fit(pair, tmp_path):
    target = tmp_path / "ages.sql"
    target.write_text("CREATE TABLE person (age integer);")
    pair.add("ages", target)
    pair.confirm("people", "ages", {"email": "/person/age", "zip": None, "tel/fax": None})
    with pytest.warns(mkb.MisfitWarning, match="/person/age.*ada@example.org"):
        pair.apply("people", "ages", pd.DataFrame(PEOPLE))


def test_apply_refuses_two_sources_with_no_rule(pair):
    pair.confirm("people", "crm", ANSWERS | {"zip": "Phone"})
    with pytest.raises(mkb.Error, match="Phone"):
        pair.apply("people", "crm", pd.DataFrame(PEOPLE))


def test_a_named_index_and_whole_numbers_survive(kb):
    kb.add("ages", pd.DataFrame({"id": ["a", "b"], "age": [64, None]}).set_index("id"))
    elements = kb.request("GET", "/v1/schemas/ages")["elements"]
    assert {element["path"]: element["values"] for element in elements} == {"/id": ["a", "b"], "/age": ["64"]}


@each_library
def test_columns_that_csv_has_no_form_for_are_sent_as_text(kb, library):
    kb.add("odd", library.DataFrame({"tags": [["a", "b"], None], "raw": [b"x", None], "share": [0.5, float("nan")]}))
    elements = kb.request("GET", "/v1/schemas/odd")["elements"]
    assert [element["values"] for element in elements] == [["['a', 'b']"], ["b'x'"], ["0.5"]]


def test_an_unseen_decision_is_not_overwritten(pair, colleague):
    pair.match("people", "crm")
    colleague.confirm("people", "crm", {"zip": "Phone"})
    pair.confirm("people", "crm", {"email": "Email"})
    with pytest.raises(mkb.ConflictError, match="/zip"):
        pair.confirm("people", "crm", ANSWERS)
    assert stored(pair) == {("/zip", "/Phone", "confirmed"), ("/email", "/Email", "confirmed")}
    pair.confirm("people", "crm", {"zip": "Postcode"})
    assert ("/zip", "/Postcode", "confirmed") in stored(colleague)


def test_repeating_an_unseen_decision_is_no_conflict(pair, colleague):
    colleague.confirm("people", "crm", ANSWERS)
    pair.confirm("people", "crm", ANSWERS)
    assert len(stored(pair)) == 3


def test_a_write_that_slips_in_after_the_check_is_noticed(pair, colleague, monkeypatch):
    request = pair.request

    def overtaken(method, path, **arguments):
        if method == "PATCH":
            colleague.confirm("people", "crm", {"zip": "Phone"})
        return request(method, path, **arguments)

    monkeypatch.setattr(pair, "request", overtaken)
    with pytest.raises(mkb.ConflictError):
        pair.confirm("people", "crm", {"zip": "Postcode"})


def test_errors_name_their_cause(pair):
    with pytest.raises(mkb.Error, match="nobody") as missing:
        pair.match("nobody", "crm")
    assert missing.value.status == 404
    with pytest.raises(mkb.Error, match="/Fax"):
        pair.confirm("people", "crm", {"zip": "Fax"})
    with pytest.raises(TypeError, match="DataFrame"):
        pair.match([1, 2], "crm")
