import json
import sys
import time
import zipfile
from dataclasses import replace
from threading import Barrier, Event

import pytest

import rationale
from rationale import worker
from rationale.actions.ask import Ask
from rationale.cli import main
from rationale.data import words
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.operations import asking
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.systems import kinds
from rationale.systems.language_model.cache import AnswerCache, key_of
from rationale.systems.language_model.settings import Address
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.chat_server import about_superb, completion, error, serving
from tests.jobs.test_queue import wait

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
    unanswered = [n for n in range(10) if found[f"dev-{n}"].scores is None]
    assert unanswered == [n for n in range(10) if found[f"dev-{n}"].label is None] == [1, 2, 3, 7]
    total = sum(documents[n].evidence.sum() for n in range(10) if n not in unanswered)
    assert run.metrics("dev")["document_accuracy"] == pytest.approx(0.6)
    assert [which(workspace, each.messages[-1]["content"]) for each in server.seen].count(1) == 1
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
    assert run.record.uses_word_labels and run.record.spec.template == template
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
    question = Ask(dataset="planted", split="dev", model="small", url=server.url)
    Queue(workspace).submit(question)
    (job,) = Queue(workspace).jobs()
    worker.perform(workspace, job)
    assert "The key [key] is wrong" in job.status().message and len(server.seen) <= 4
    stored = [path.read_bytes() for path in workspace.home.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in each for each in stored) and KEY not in str(capfd.readouterr())


def test_text_leaves_only_after_consent_and_a_key_never_in_the_clear(
    command, server, workspace, monkeypatch
):
    # The stand-in passes for another machine's server.
    monkeypatch.setattr(Address, "is_loopback", False)
    with pytest.raises(RationaleError, match="others could read the key") as raised:
        asking.plan(
            workspace, asking.Question(dataset="planted", split="dev", model="m", url=server.url)
        )
    assert KEY not in str(raised.value) and not server.seen
    monkeypatch.delenv("OPENAI_API_KEY")
    about = About(title="Exams", licence="For teaching only.", restricted=True)
    workspace.datasets.add("exams", about, tiny.planted())
    code, printed = command("--dataset exams --split dev --documents 3 --samples 2")
    assert "Nothing was sent" in code and not server.seen
    assert f"6 requests will go to {server.url}, beyond this machine" in printed.err
    assert "Exams may not be passed on" in printed.err and "unencrypted" in printed.err
    question = Ask(dataset="exams", split="dev", model="small", url=server.url)
    with pytest.raises(RationaleError, match="Nothing was sent"):
        question.run(workspace, Observer())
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


def add_many(workspace, texts):
    documents = [replace(words.from_text(f"d{n}", text), label=1) for n, text in enumerate(texts)]
    splits = {"train": tiny.planted()["train"], "dev": documents}
    workspace.datasets.add("many", About(title="Many"), splits)


def unanswered(run):
    return [id for id, each in run.predictions("dev").items() if each.scores is None]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "The response was filtered.", code="content_filter"),
        completion(None, "content_filter"),
        error(403, "Your input was flagged."),
        error(429, "Request too large for it on tokens per min.", code="rate_limit_exceeded"),
        error(500, "The request exceeds the available context size."),
        error(422, "Something about this input."),
    ],
)
def test_documents_that_are_refused_do_not_end_the_run(ask, server, workspace, refusal):
    add_many(workspace, [f"vile {n}" for n in range(11)] + ["superb"])
    server.answer = lambda prompt, times: refusal if "vile" in prompt else about_superb(prompt, 1)
    run = ask(dataset="many", options={"concurrency": 1})
    assert len(unanswered(run)) == 11 and len(server.seen) == 12
    assert run.metrics("dev")["document_accuracy"] == pytest.approx(1 / 12)


def test_a_server_that_keeps_failing_ends_the_run_but_not_the_next_try(ask, server, workspace):
    add_many(workspace, [f"vile {n}" for n in range(11)] + ["superb"])
    server.answer = lambda prompt, times: (
        error(500) if "vile" in prompt else about_superb(prompt, 1)
    )
    with pytest.raises(RationaleError, match="keeps failing"):
        ask(dataset="many", options={"concurrency": 1})
    assert len(unanswered(ask(dataset="many"))) == 11


def test_only_empty_and_cut_off_answers_are_paid_for_again(ask, server, workspace):
    def answer(prompt, times):
        faulty = {0: completion(about_superb(prompt, 1), "length"), 1: completion("")}
        return faulty.get(which(workspace, prompt)) or about_superb(prompt, times)

    server.answer = answer
    assert unanswered(ask(options={"answer_tokens": 20})) == ["dev-0", "dev-1"]
    server.answer = about_superb
    assert unanswered(ask(options={"answer_tokens": 20})) == ["dev-0"] and len(server.seen) == 11
    assert not unanswered(ask(options={"answer_tokens": 200})) and len(server.seen) == 12


def test_answers_that_were_stored_in_format_2_are_found(ask, server, workspace):
    question = asking.Question(dataset="planted", split="dev", model="org/small", url=server.url)
    plan = asking.plan(workspace, question)
    folder = workspace.answers / key_of(server.url, "org/small")
    folder.mkdir(parents=True)
    for number, document in enumerate(plan.documents):
        request = {"model": "org/small", "messages": plan.system.prompt.messages(document)}
        request |= {"temperature": 0.0} | ({"max_tokens": 80} if number < 5 else {})
        reply = {"format": 2, "text": about_superb(document.text, 1), "cut_off": number == 0}
        (folder / f"{key_of(request, 0, 0)}.json").write_text(json.dumps(reply))
    assert unanswered(ask(options={"answer_tokens": 80})) == ["dev-0"] and not server.seen
    assert ask().metrics("dev")["token_f1"] == 1 and len(server.seen) == 1


def test_a_prompt_resume_waits_for_the_requests_under_way(ask, server, monkeypatch):
    may_answer, claim, claimed = Event(), AnswerCache.claim, []

    def counted(cache, key):
        claimed.append(key)
        if len(claimed) == 8:  # the second try has come to the same four requests
            may_answer.set()
        return claim(cache, key)

    def cancel(stage, done, total):
        if len(server.seen) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(AnswerCache, "claim", counted)
    server.answer = lambda prompt, times: may_answer.wait(20) and about_superb(prompt, times)
    with pytest.raises(KeyboardInterrupt):
        ask(Observer(progress=cancel))
    assert ask().metrics("dev")["token_f1"] == 1 and len(server.seen) == 10


def test_a_reasoning_model_is_asked_in_the_way_that_it_takes(ask, server, workspace):
    def reasoning(request):
        if "max_tokens" in request:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in request:
            return error(400, "Unsupported value: 'temperature' does not support that.")
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": '["film"]'}]}
        text = {"type": "text", "text": about_superb(request["messages"][-1]["content"], 1)}
        return completion([text, thought], model="small-2026")

    server.intercept = reasoning
    run = ask(options={"answer_tokens": 900})
    assert run.metrics("dev")["token_f1"] == 1 and server.seen[-1].max_completion_tokens == 900
    assert kinds.describe(run.record).setup == "small-2026, prompted, at its own temperature"
    with pytest.raises(RationaleError, match="refuses the temperature"):
        ask(options={"temperature": 0.3})


@pytest.mark.parametrize(("examples", "tokens_a_word"), [(0, 1), (3, 1), (3, 3)])
def test_a_prompt_that_the_server_shortens_gives_no_answer(
    ask, server, workspace, examples, tokens_a_word
):
    template = "{text} " + "wordier " * (100 if examples else 300)
    add_many(workspace, ["superb", "superb " * 20, "superb " * 200])
    lengths = []

    def ollama(request, context):
        counts = [len(each["content"].split()) * tokens_a_word for each in request["messages"]]
        lengths.append(sum(counts))
        while sum(counts) > context and len(counts) > 1:
            del counts[0]
        usage = {"prompt_tokens": min(sum(counts), context)}
        return completion('{"label": "positive", "quotes": ["superb"]}', usage=usage)

    choices = {"dataset": "many", "template": template, "options": {"examples": examples}}
    server.intercept = lambda request: ollama(request, 10**6)
    assert not unanswered(ask(model="roomy", **choices))
    context = sorted(lengths)[1] + 10
    server.intercept = lambda request: ollama(request, context)
    run = ask(**choices)
    assert unanswered(run) == ["d2"] and "read only" in run.predictions("dev")["d2"].remarks[0]
    server.intercept = lambda request: ollama(request, 10**6)
    assert not unanswered(ask(**choices)) and len(server.seen) == 7


def test_a_queued_question_uses_the_key_of_whoever_queued_it(server, workspace, monkeypatch):
    may_answer, queue, jobs = Event(), Queue(workspace), []
    server.answer = lambda prompt, times: may_answer.wait(60) and about_superb(prompt, times)
    keys = {"first": KEY, "second": "sk-of-another-provider"}
    for model, key in keys.items():
        monkeypatch.setenv("OPENAI_API_KEY", key)
        question = Ask(dataset="planted", split="dev", model=model, url=server.url)
        jobs += queue.submit(question)
    may_answer.set()
    assert [wait(job).state for job in jobs] == ["done", "done"]
    sent = {(model, f"Bearer {key}") for model, key in keys.items()}
    assert {(each.model, each.key) for each in server.seen} == sent
    stored = [str(path) + str(path.read_bytes()) for path in workspace.home.rglob("*.json")]
    assert not any(key in each for key in keys.values() for each in stored)

    with pytest.raises(RationaleError, match="another value of OPENAI_API_KEY"):
        queue.resume(jobs[0])
    runs = [workspace.runs.open(job.status().run) for job in jobs]
    for run in runs:
        Scorer(workspace).score([run], typed_document("A superb night."))
    assert [each.key for each in server.seen[-2:]] == ["Bearer none", f"Bearer {keys['second']}"]


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_waiting_question_follows_its_dataset_and_not_the_name(
    server, workspace, monkeypatch, is_replaced
):
    monkeypatch.setattr(Queue, "wake", lambda self: None)
    rationale.ask(workspace, dataset="planted", split="dev", model="m", url=server.url, queue=True)
    if is_replaced:
        private = {"dev": [tiny.document("a private letter", 1)]}
        workspace.datasets.add("planted", About(title="Letters"), private, replacing=True)
    else:
        workspace.datasets.rename("planted", "renamed")
    (job,) = Queue(workspace).jobs()
    worker.work(workspace, job.order.slot)
    assert (job.status().state, len(server.seen)) == (
        ("failed", 0) if is_replaced else ("done", 10)
    )
