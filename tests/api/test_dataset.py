from descent_lab import limits


def test_a_file_comes_back_as_columns(client):
    reply = client.post("/dataset?name=marks.csv", content="id;x;y\n1;0,5;no\n2;NA;yes\n").json()
    assert reply["rows"] == 2
    assert reply["columns"] == [
        {"name": "id", "kind": "number", "index": True, "values": [1, 2]},
        {"name": "x", "kind": "number", "index": False, "values": [0.5, None]},
        {"name": "y", "kind": "category", "index": False, "values": ["no", "yes"]},
    ]


def test_a_question_names_the_option_that_answers_it(client):
    text = "x;y\n1,234;1\n"
    assert client.post("/dataset", content=text).json()["detail"][0]["loc"][-1] == "decimal"
    reply = client.post("/dataset?decimal=comma", content=text).json()
    assert reply["columns"][0]["values"] == [1.234]


def test_an_unknown_option_names_the_nearest(client):
    reply = client.post("/dataset?seperator=tab", content="x\n1\n")
    assert reply.status_code == 422
    assert "`separator`" in reply.text


def test_a_form_is_told_how_to_send_the_file(client):
    reply = client.post("/dataset", files={"file": b"x\n1\n"})
    assert reply.status_code == 422
    assert "--data-binary" in reply.text


def test_too_large_a_file_gets_413(client):
    assert client.post("/dataset", content=b"1" * (limits.FILE_BYTES + 1)).status_code == 413


def test_a_question_carries_its_rows_and_its_answers(client):
    text = "name,mark\nAl,4\nBo,6\nCy,11\n,21\n"
    asked = client.post("/dataset", content=text).json()["detail"][0]["ctx"]
    assert asked["rows"] == [{"number": 5, "cells": ["", "21"]}]
    replies = [
        client.post("/dataset", params={answer["option"]: answer["value"]}, content=text).json()
        for answer in asked["answers"]
    ]
    assert [reply["rows"] for reply in replies] == [3, 4]
    assert "such as 2-3,40" in client.post("/dataset?skip=last", content=text).text
