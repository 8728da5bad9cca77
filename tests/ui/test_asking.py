"""The form that asks a language model. Its job is performed in this process."""

import rationale
from rationale import worker
from rationale.actions.ask import Ask
from rationale.jobs.queue import Queue
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.systems.language_model.settings import Address
from rationale.training.observer import Observer
from tests.chat_server import about_superb, serving
from tests.ui.driver import control, open_page, run, text_of


def test_the_form_says_what_goes_where_and_waits_for_consent(workspace, monkeypatch):
    monkeypatch.setattr(Queue, "wake", lambda self: None)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(Address, "is_loopback", False)  # the stand-in passes for another machine
    app = open_page("runs?dataset=planted&tab=ask&set.model=small&set.documents=4&set.samples=2")
    assert "transformers serve" in text_of(app)
    with serving() as server:
        app = run(control(app, "Server address").set_value(server.url))
        assert f"8 requests will go to {server.url}, beyond this machine" in text_of(app)
        assert control(app, "Ask").disabled
        app = run(control(app, "Prompt").set_value("Quote from {text} please."))
        app = run(app.checkbox[0].check())
        app = run(control(app, "Ask").click())
        assert not server.seen
        (job,) = Queue(workspace).jobs()
        worker.perform(workspace, job)
    made = workspace.runs.open(job.status().run)
    assert len(server.seen) == 8 and made.metrics("dev")["token_f1"] == 1
    assert made.record.spec.template == "Quote from {text} please."
    assert "Every answer is stored already" in text_of(run(app))


def test_an_edited_prompt_does_not_follow_to_another_dataset(workspace):
    app = open_page("runs?dataset=planted&tab=ask")
    app = run(control(app, "Prompt").set_value("Is this film review kind? {text}"))
    app = run(control(app, "Dataset").set_value("sample-essays"))
    assert "film review" not in control(app, "Prompt").value


def test_a_read_only_server_offers_no_form(workspace, monkeypatch):
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    app = open_page("runs?tab=ask&model=small")
    assert "Server address" not in text_of(app) and not app.text_input


def test_a_document_or_typed_text_without_an_answer_is_shown_as_such(workspace):
    with serving(
        lambda prompt, times: about_superb(prompt, 1) if "superb" in prompt else "?"
    ) as server:
        question = Ask(dataset="planted", split="dev", model="small", url=server.url)
        made = question.run(workspace, Observer())
        id = next(id for id, each in made.predictions("dev").items() if each.scores is None)
        shown = rationale.show(workspace.dataset("planted"), made, split="dev", document=id)
        assert "No quotes could be read" in shown.html
        for page in ("compare", "results", "analyse"):
            assert not open_page(f"{page}?dataset=planted&split=dev&runs={made.id}&doc={id}").error
        (typed,) = Scorer(workspace).score([made], typed_document("A dull night."))
        assert (typed.scores, typed.label) == (None, None)
