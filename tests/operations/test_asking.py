import json
import sys
import time
import zipfile
from threading import Barrier

import pytest

from rationale.cli import main
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.jobs import worker
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Ask
from rationale.operations import asking
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.systems import kinds
from rationale.systems.language_model.settings import Address
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.chat_server import about_superb, error, serving

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("rationale.systems.language_model.server._FIRST_PAUSE", 0.01)
    with serving() as server:
        yield server


@pytest.fixture
def ask(workspace, server):
    def ask(observer=Observer(), options=None, **choices):
        chosen = {"dataset": "planted", "split": "dev", "model": "org/small", "url": server.url}
        question = asking.Question(**chosen | choices, options=options or {})
        return asking.ask(workspace, asking.plan(workspace, question), observer)

    return ask


@pytest.fixture
def command(workspace, server, monkeypatch, capsys):
    def run(line):
        arguments = ["ask", "--model", "small", "--url", server.url, *line.split()]
        monkeypatch.setattr(sys, "argv", ["rationale", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr()

    return run


def which(workspace, prompt):
    texts = [f"Text: {each.text}\n" for each in workspace.dataset("planted").split("dev")]
    return next(number for number, text in enumerate(texts) if text in prompt)


def test_the_command_stores_a_run_and_asking_again_costs_nothing(command, server, workspace):
    code, printed = command("--dataset planted --split dev --json")
    run = workspace.runs.open(json.loads(printed.out)["id"])
    assert not code and f"10 requests will go to {server.url}, on this machine" in printed.err
    assert run.metrics("dev")["token_f1"] == run.metrics("dev")["document_accuracy"] == 1
    assert {(each.key, each.temperature) for each in server.seen} == {(f"Bearer {KEY}", 0)}
    code, printed = command("--dataset planted --split dev --documents 4 --seed 3")
    assert not code and len(server.seen) == 10 and "nothing will be sent" in printed.err


def test_a_server_that_misbehaves_in_every_way_leaves_no_document_out(ask, server, workspace):
    def answer(prompt, times):
        number = which(workspace, prompt)
        if number == 1:
            time.sleep(1.2)
        if number == 9 and times == 1:
            return error(503, "busy")
        return {
            2: error(400, "The text is too long."),
            3: "I think that it is a superb film, all told.",
            5: '{"label": "positive", "quotes": ["a dazzling score", "SUPERB"]}',
            7: (200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}, {}),
        }.get(number) or about_superb(prompt, times)

    server.answer, said = answer, []
    run = ask(Observer(notice=said.append), {"timeout": 1})
    documents, found = workspace.dataset("planted").split("dev"), run.predictions("dev")
    hits = 1 + documents[9].evidence.sum()
    total = sum(each.evidence.sum() for each in documents)
    assert run.metrics("dev")["token_recall"] == pytest.approx(hits / total)
    for notices in (" ".join(said), " ".join(run.record.notices)):
        assert "2 of 10 requests got no answer" in notices and "2 of 10 answers were" in notices
        assert f"1 of {hits + 1} quotes are not in their text" in notices
    assert "timed out" in found["dev-1"].remarks[0] and "too long" in found["dev-2"].remarks[0]
    assert found["dev-5"].remarks == ("Quoted, but not in the text: “a dazzling score”",)

    server.answer, before = about_superb, len(server.seen)
    ask()
    again = [which(workspace, each.messages[-1]["content"]) for each in server.seen[before:]]
    assert sorted(again) == [1, 2]


def test_requests_run_side_by_side_and_all_wait_when_the_rate_is_limited(ask, server):
    together = Barrier(3, timeout=20)

    def answer(prompt, times):
        if len(server.seen) <= 3:
            together.wait()
            return error(429, headers={"Retry-After": "0.7"})
        return about_superb(prompt, times)

    server.answer = answer
    assert ask(options={"concurrency": 3}).metrics("dev")["token_f1"] == 1
    assert (server.most_at_once, len(server.seen)) == (3, 13)
    assert server.seen[3].at - server.seen[2].at >= 0.7


def test_a_stopped_run_resumes_where_it_was(ask, server, workspace):
    def answer(prompt, times):
        spent = error(429, "Out of credit.", code="insufficient_quota")
        return spent if len(server.seen) > 6 else about_superb(prompt, times)

    server.answer = answer
    with pytest.raises(RationaleError, match=r"Out of credit.* answers so far are kept"):
        ask(options={"concurrency": 1})
    assert not workspace.runs.of("planted") and len(server.seen) == 7
    next(workspace.answers.glob("*/*.json")).write_bytes(b"")
    server.answer = about_superb
    assert ask().metrics("dev")["token_f1"] == 1 and len(server.seen) == 7 + 4 + 1


def test_samples_give_graded_scores_and_another_seed_draws_again(ask, server):
    server.answer = lambda prompt, times: about_superb(prompt if times % 4 else "", times)
    run = ask(options={"samples": 4}, documents=2)
    scores = {score for each in run.predictions("dev").values() for score in each.scores}
    assert scores == {0, 0.75} and {each.temperature for each in server.seen} == {1}
    assert sorted(each.probability for each in run.predictions("dev").values()) == [0, 0.75]
    server.answer, said = about_superb, []
    ask(Observer(notice=said.append), {"samples": 4}, documents=2, seed=1)
    assert len(server.seen) == 16 and "may not be sampling" in said[0]


def test_examples_are_shown_and_a_pack_holds_no_text_and_no_key(ask, server, workspace, tmp_path):
    server.answer = lambda prompt, times: json.dumps({"quotes": ["an invented phrase", KEY]})
    template = 'Read {text} and pick from {classes}, as {"quotes": []}'
    run = ask(options={"examples": 2}, template=template, documents=2)
    train = workspace.dataset("planted").split("train")
    examples = [train.find(id) for id in run.record.annotated_documents]
    assert run.record.uses_word_labels and run.record.options["template"] == template
    assert sorted(each.label for each in examples) == [0, 1]
    shown = [each["content"] for each in server.seen[0].messages]
    assert shown[0] == f'Read {examples[0].text} and pick from "negative", "positive", as ' + (
        '{"quotes": []}'
    )
    assert shown[1:4:2] == [about_superb(each.text, 1) for each in examples]

    transfer.pack(workspace.runs, run, tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip") as archive:
        packed = b"".join(map(archive.read, archive.namelist()))
    assert b"superb" not in packed and b"invented" not in packed
    stored = [path.read_bytes() for path in workspace.home.rglob("*") if path.is_file()]
    remarks = [each.remarks for each in run.predictions("dev").values()]
    assert not any(KEY.encode() in each for each in stored) and KEY not in str(remarks)

    elsewhere = Workspace(tmp_path / "elsewhere")
    loaded = transfer.load(elsewhere.runs, tmp_path / "run.zip")
    assert not any(each.remarks for each in loaded.predictions("dev").values())
    assert "has never asked" in kinds.abilities(elsewhere, loaded).why_not


def test_a_refused_key_fails_the_job_without_being_logged(server, workspace, monkeypatch, capfd):
    monkeypatch.setattr(Queue, "wake", lambda queue: None)
    server.answer = lambda prompt, times: error(401, f"The key {KEY} is wrong.")
    question = asking.Question(dataset="planted", split="dev", model="small", url=server.url)
    Queue(workspace).submit(Ask(question=question))
    (job,) = Queue(workspace).jobs()
    worker.perform(workspace, job)
    assert "The key [key] is wrong" in job.status().message and len(server.seen) <= 4
    stored = [path.read_bytes() for path in workspace.home.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in each for each in stored) and KEY not in str(capfd.readouterr())


def test_text_leaves_the_machine_only_after_consent(command, server, workspace, monkeypatch):
    # The stand-in passes for another machine's server.
    monkeypatch.setattr(Address, "is_loopback", False)
    about = About(title="Exams", licence="For teaching only.", restricted=True)
    workspace.datasets.add("exams", about, tiny.planted())
    code, printed = command("--dataset exams --split dev --documents 3 --samples 2")
    assert "Nothing was sent" in code and not server.seen
    assert f"6 requests will go to {server.url}, beyond this machine" in printed.err
    assert "Exams may not be passed on" in printed.err and "unencrypted" in printed.err
    question = asking.Question(dataset="exams", split="dev", model="small", url=server.url)
    with pytest.raises(RationaleError, match="Nothing was sent"):
        Ask(question=question).perform(workspace, Observer())
    code, _ = command("--dataset exams --split dev --documents 3 --samples 2 --yes")
    assert not code and len(server.seen) == 6


def test_a_redirect_is_not_followed(ask, server):
    with serving() as other:
        target = {"Location": f"{other.url}/chat/completions"}
        server.answer = lambda prompt, times: error(307, headers=target)
        with pytest.raises(RationaleError, match="HTTP 307"):
            ask()
    assert not other.seen


def test_a_run_scores_a_typed_text_and_keeps_nothing_of_it(ask, server, workspace, monkeypatch):
    run = ask(documents=2, options={"examples": 2})
    stored = sorted(workspace.answers.rglob("*"))
    (found,) = Scorer(workspace).score([run], typed_document("A superb night."))
    assert (found.scores.tolist(), found.label) == ([0, 1, 0, 0], 1)
    assert server.seen[-1].messages[:4] == server.seen[0].messages[:4]
    assert sorted(workspace.answers.rglob("*")) == stored
    assert kinds.abilities(workspace, run).sends_text_to == server.url

    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    for asks in (ask, lambda: Scorer(workspace).score([run], typed_document("Another."))):
        with pytest.raises(RationaleError, match="read-only"):
            asks()
    assert len(server.seen) == 3


def test_three_classes_and_a_query_are_asked_about(ask, server):
    server.answer = lambda prompt, times: '{"label": "Refuted", "quotes": ["runs in winter"]}'
    found = ask(dataset="sample-claims").predictions("dev")["claim-01"]
    assert (found.probabilities, found.query_scores.sum(), found.scores.sum()) == ((0, 1, 0), 3, 0)
    prompts = [each.messages[0]["content"] for each in server.seen]
    assert any("Claim: The Skerrow ferry runs in winter." in each for each in prompts)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"template": "Classify it."}, "lacks {text}"),
        ({"template": "{text} {clases}"}, "has {clases}"),
        ({"options": {"examples": 33}}, "has 32 documents with a label"),
        ({"options": {"samples": 2, "temperature": 0}}, "all samples are alike"),
        ({"model": " "}, "Name the model"),
    ],
)
def test_a_faulty_question_sends_nothing(ask, server, choices, message):
    with pytest.raises(RationaleError, match=message):
        ask(**choices)
    assert not server.seen


def test_a_faulty_address_is_explained_without_repeating_a_key(ask, server):
    faulty = {
        server.url.removeprefix("http://"): "must start with http",
        server.url.replace("//", f"//me:{KEY}@"): "may hold no password",
        f"{server.url}?key={KEY}": "no parameters",
        server.url.removesuffix("/v1"): "mostly ends in /v1",
    }
    for url, message in faulty.items():
        with pytest.raises(RationaleError, match=message) as raised:
            ask(url=url)
        assert KEY not in str(raised.value)
    assert Address.parse(f"{server.url}/chat/completions/").url == server.url


def test_a_server_that_answers_nothing_gives_no_run(ask, server, workspace):
    server.answer = lambda prompt, times: (200, {"status": "fine"}, {})
    for documents in (2, 0):
        with pytest.raises(RationaleError, match="no chat completion"):
            ask(documents=documents)
    assert not workspace.runs.of("planted")
