import pytest
import torch
import transformers

import rationale


@pytest.fixture
def folder(encoders):
    return encoders.make("bert", ("negative", "positive"))


def load(folder):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def test_a_model_in_a_loop_is_scored_as_its_saved_copy_and_left_as_it_was(workspace, folder):
    model, tokenizer = load(folder)
    model.train().bert.embeddings.eval()
    random_state = torch.get_rng_state()
    run = rationale.record_model(
        workspace, model, tokenizer, dataset="planted", split=["dev", "test"], seed=3, epoch=2
    )
    assert (run.record.seed, run.record.epoch) == (3, 2) and run.has_predictions("test")
    assert model.classifier.training and not model.bert.embeddings.training
    assert all(each.requires_grad and each.grad is None for each in model.parameters())
    assert torch.equal(random_state, torch.get_rng_state())
    saved = rationale.explain(workspace, folder, dataset="planted", split="dev")
    for id, found in saved.predictions("dev").items():
        assert run.predictions("dev")[id].scores == pytest.approx(found.scores, abs=1e-4)


def test_the_trainer_records_a_run_at_each_evaluation_and_learns_the_same(
    workspace, folder, tmp_path
):
    def train(*callbacks):
        model, tokenizer = load(folder)
        rows = [
            {**tokenizer(each.text, truncation=True, max_length=32), "label": each.label}
            for each in workspace.dataset("planted").split("train")[:8]
        ]
        arguments = transformers.TrainingArguments(
            tmp_path / "trainer",
            num_train_epochs=2,
            per_device_train_batch_size=4,
            learning_rate=1e-2,
            eval_strategy="steps",
            eval_steps=1,
            save_strategy="no",
            seed=7,
            use_cpu=True,
            disable_tqdm=True,
        )
        transformers.Trainer(
            model, arguments, None, rows, rows, tokenizer, callbacks=list(callbacks)
        ).train()
        return model.classifier.weight

    callback = rationale.RecordingCallback(workspace, dataset="planted", name="Mine", sample_size=4)
    assert torch.equal(train(callback), train())
    assert [(r.record.spec.name, r.record.epoch, r.record.seed) for r in callback.runs] == [
        ("Mine, step 1", None, 7),
        ("Mine", 1, 7),
        ("Mine, step 3", None, 7),
        ("Mine", 2, 7),
    ]
    assert (
        len(
            {run.predictions("dev")[run.outcomes("dev")[0].id].probability for run in callback.runs}
        )
        == 4
    )


def test_mistakes_are_refused_before_training(workspace, folder):
    with pytest.raises(rationale.RationaleError, match="There is no method"):
        rationale.RecordingCallback(workspace, dataset="planted", method="saliency")
    with pytest.raises(rationale.RationaleError, match="give them to add_scores"):
        rationale.record_model(workspace, torch.nn.Linear(1, 1), None, dataset="planted")
    with pytest.raises(rationale.RationaleError, match="Say which label"):
        rationale.record_model(workspace, *load(folder), dataset="sample-claims")


def test_a_layer_without_a_rule_stops_a_training_at_its_start(workspace, folder):
    model, tokenizer = load(folder)
    model.bert.pooler.activation = torch.nn.Softsign()
    callback = rationale.RecordingCallback(workspace, dataset="planted", tokenizer=tokenizer)
    with pytest.raises(rationale.RationaleError, match=r"no rule .* layer Softsign"):
        callback.on_train_begin(None, None, None, model=model)
    assert rationale.record_model(
        workspace, model, tokenizer, dataset="planted", method="gradient-x-input"
    ).record.has_word_scores


def test_unnamed_labels_are_asked_about(workspace, encoders):
    model = load(encoders.make("bert", ("LABEL_0", "LABEL_1")))
    with pytest.raises(rationale.RationaleError, match="give labels="):
        rationale.record_model(workspace, *model, dataset="planted")
    first, second = (
        rationale.record_model(
            workspace, *model, dataset="planted", labels={"positive": label}
        ).predictions("dev")["dev-0"]
        for label in ("LABEL_0", "LABEL_1")
    )
    assert first.probability == pytest.approx(1 - second.probability, abs=1e-6)
