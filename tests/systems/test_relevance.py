"""Relevance, against the paper's rules written out, and against the same rules put in by hand."""

import numpy as np
import pytest
import torch
import transformers
from torch import nn
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer
from transformers.integrations.sdpa_attention import sdpa_attention_forward

import rationale
from rationale.actions.load import Apply
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.models.encoders import encoder as encoding
from rationale.models.encoders import gating
from rationale.models.encoders.relevance import Rules
from rationale.models.heads.attention import RecurrentHead
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.systems import kinds
from rationale.systems.attribution import Attributor
from rationale.systems.explainer_methods import Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.systems.system import Use
from rationale.training.observer import Observer
from tests import tiny
from tests.commands import command

LABELS = ("negative", "positive")
SHORT = tiny.document("a superb and unforgettable film of the night")
LONG = tiny.document("the film was a long story of the night | " * 12 + "superb")


def relevance(model, document=SHORT):
    explainer = Attributor(model, Task(), "relevance", Attribution(towards="positive"))
    return explainer.predict([document])[0]


def classifier(encoders, folder, kind, **settings):
    """Save a tiny classifier whose every weight is random, those of its normalisations too."""
    tokenizer = AutoTokenizer.from_pretrained(encoders["roberta"])
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 24, "num_key_value_heads": 1, "head_dim": 8}
    if kind == "bart":
        own = {"layers": 2, "attention_heads": 2, "ffn_dim": 24}
        sizes |= {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in own.items()}
    ids = {"bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), pad_token_id=1, **ids, **sizes | settings
    )
    config.id2label = dict(enumerate(LABELS))
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_config(config).eval()
    for weight in model.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def by_word(inputs, by_subword):
    ends = [inputs.token_to_chars(n).end for n in range(1, len(by_subword) - 1)]
    sums = np.bincount(np.searchsorted(SHORT.word_ends, ends), by_subword[1:-1])
    return sums / np.abs(sums).max()


# Each rule returns a layer's output, and a function from the output's relevance to the inputs'.


def linear(x, weight, bias):
    z = x @ weight.T + bias
    return z, lambda r: x * ((r / z) @ weight)


def dense(x, layer):
    return linear(x, layer.weight, layer.bias)


def normalised(x, layer):
    """Centring is linear, dividing hands its relevance on, and the bias keeps its share."""
    _, back = linear(x, torch.eye(x.shape[1], dtype=x.dtype) - 1 / x.shape[1], 0)
    z = layer(x)
    return z, lambda r: back(r * (z - layer.bias) / z)


def product(a, b):
    z = a @ b
    return z, lambda r: (a * ((r / z / 2) @ b.mT), b * (a.mT @ (r / z / 2)))


def softmax(x):
    s = x.softmax(-1)
    return s, lambda r: x * (r - s * r.sum(-1, keepdim=True))


def bert_layer(x, layer):
    def heads(each):
        return each.unflatten(1, (2, -1)).transpose(0, 1)

    def merged(each):
        return each.transpose(0, 1).flatten(1)

    own, after = layer.attention.self, layer.attention.output
    (q, to_q), (k, to_k), (v, to_v) = (dense(x, each) for each in (own.query, own.key, own.value))
    logits, to_factors = product(heads(q) / 8**0.5, heads(k).mT)
    weights, to_logits = softmax(logits)
    mixed, to_weights_and_values = product(weights, heads(v))
    attended, to_mixed = dense(merged(mixed), after.dense)
    middle, to_first_sum = normalised(x + attended, after.LayerNorm)
    wide, to_middle = dense(middle, layer.intermediate.dense)
    narrow, to_wide = dense(nn.functional.gelu(wide), layer.output.dense)
    output, to_second_sum = normalised(middle + narrow, layer.output.LayerNorm)

    def back(r):
        r = to_second_sum(r) / (middle + narrow)
        r = to_first_sum(r * middle + to_middle(to_wide(r * narrow))) / (x + attended)
        of_weights, of_v = to_weights_and_values(heads(to_mixed(r * attended)))
        of_q, of_k = to_factors(to_logits(of_weights))
        return r * x + to_q(merged(of_q)) + to_k(merged(of_k.mT)) + to_v(merged(of_v))

    return output, back


def test_bert_gives_what_the_papers_rules_give_without_any_gradient(encoders, tmp_path):
    model, tokenizer = classifier(encoders, tmp_path, "bert")
    inputs, bert = tokenizer(SHORT.text), model.double().requires_grad_(False).bert
    words = bert.embeddings.word_embeddings.weight[inputs.input_ids]
    summed = words + bert.embeddings.position_embeddings.weight[: len(words)]
    summed += bert.embeddings.token_type_embeddings.weight[0]
    x, back = normalised(summed, bert.embeddings.LayerNorm)
    backs = [back]
    for layer in bert.encoder.layer:
        x, back = bert_layer(x, layer)
        backs.append(back)
    pooled, to_first = dense(x[:1], bert.pooler.dense)
    logits, to_pooled = dense(pooled.tanh(), model.classifier)
    r = nn.functional.pad(
        to_first(to_pooled(logits * torch.tensor([-1, 1]))), (0, 0, 0, len(x) - 1)
    )
    for back in reversed(backs):
        r = back(r)
    found = relevance(Classifier(str(tmp_path)))
    assert found.probability == pytest.approx(logits.softmax(1)[0, 1].item(), abs=1e-5)
    assert found.scores == pytest.approx(by_word(inputs, (r * words / summed).sum(1)), abs=1e-4)


@torch.no_grad()
def unrolled(gru, words):
    """Return a GRU's states, and a function that gives the gates none of their relevance."""
    states, steps = [torch.zeros(3, dtype=words.dtype)], []
    for word in words:
        of_word = (gru.weight_ih_l0 @ word + gru.bias_ih_l0).chunk(3)
        of_state = (gru.weight_hh_l0 @ states[-1] + gru.bias_hh_l0).chunk(3)
        reset, update = ((of_word[n] + of_state[n]).sigmoid() for n in (0, 1))
        summed = of_word[2] + reset * of_state[2]
        steps.append((word, states[-1], reset, update, summed))
        states.append((1 - update) * summed.tanh() + update * states[-1])

    def back(of_states):
        r, found = 0, []
        for n, (word, before, reset, update, summed) in reversed(list(enumerate(steps))):
            r = (r + of_states[n]) / states[n + 1]
            new = r * (1 - update) * summed.tanh() / summed
            found.insert(0, word @ (new @ gru.weight_ih_l0[6:]))
            r = before * (r * update + (new * reset) @ gru.weight_hh_l0[6:])
        return torch.stack(found)

    return torch.stack(states[1:]), back


def test_the_bigru_and_its_attention_give_what_the_rules_give():
    torch.manual_seed(0)
    head, words = RecurrentHead(4, Task(), 3, 0).double().eval(), torch.randn(6, 4).double()
    gates = torch.ones(6, 1, dtype=torch.float64, requires_grad=True)
    with Rules():
        found = head((gates * words)[None], torch.ones(1, 6, dtype=torch.bool)).logits
    (ours,) = torch.autograd.grad(found, gates)
    head.requires_grad_(False)
    (ahead, to_words), (behind, to_mirrored) = (
        unrolled(head.gru.ahead, words),
        unrolled(head.gru.back, words.flip(0)),
    )
    states = torch.cat([ahead, behind.flip(0)], dim=1)
    hidden, to_states = dense(states, head.score[0])
    logits, to_hidden = linear(hidden.tanh(), head.score[2].weight, 0)
    weights, to_logits = softmax(logits.T)
    context, to_factors = product(weights, states)
    logit, to_context = dense(context, head.label)
    of_weights, r = to_factors(to_context(logit))
    r = r + to_states(to_hidden(to_logits(of_weights).T))
    assert found.item() == pytest.approx(logit.item())
    assert torch.allclose(ours[:, 0], to_words(r[:, :3]) + to_mirrored(r[:, 3:].flip(0)).flip(0))


def scaled(values, share):
    return values * share + (values * (1 - share)).detach()


def ruled_attention(module, query, key, value, mask, **settings):
    shared = scaled(query, 1 / 4), scaled(key, 1 / 4), scaled(value, 1 / 2)
    return sdpa_attention_forward(module, *shared, mask, **settings)


def ruled_norm(layer, inputs, output):
    (x,), is_rms = inputs, "RMS" in type(layer).__name__
    x = x if is_rms else x - x.mean(-1, keepdim=True)
    linearised = layer.weight * x / x.detach().square().mean(-1, keepdim=True).sqrt()
    return linearised + (output - linearised).detach()


def ruled_by_hand(model):
    """Put the rules into the layers that each name says need them."""
    transformers.AttentionInterface.register("ruled", ruled_attention)
    model.set_attn_implementation("ruled")
    for name, layer in model.named_modules():
        kind = type(layer).__name__
        if kind.endswith("Norm"):
            layer.register_forward_hook(ruled_norm)
        elif kind.endswith("Activation"):
            layer.register_forward_hook(lambda _, x, y: x[0] * (y / x[0]).detach())
        elif name.endswith(("down_proj", "mlp.Wo")):  # it reads the product of a gated MLP
            layer.register_forward_pre_hook(lambda _, x: scaled(x[0], 1 / 2))


@pytest.mark.parametrize(
    "kind", ["roberta", "distilbert", "modernbert", "bart", "gpt2", "llama", "qwen3"]
)
def test_each_family_gives_what_it_gives_with_the_rules_put_in_by_hand(
    encoders, tmp_path, monkeypatch, kind
):
    model, tokenizer = classifier(encoders, tmp_path, kind)
    found, inputs, embedded = relevance(Classifier(str(tmp_path))), tokenizer(SHORT.text), []
    ruled_by_hand(model.double())
    if kind in ("roberta", "bart"):  # their heads call it
        monkeypatch.setattr(torch, "tanh", lambda x: x * (x.tanh() / x).detach())
    for layer in model.modules():
        if getattr(layer, "weight", None) is model.get_input_embeddings().weight:
            layer.register_forward_hook(lambda _, ids, output: embedded.append(output))
    log_odds = model(torch.tensor([inputs.input_ids])).logits.diff()
    pairs = zip(embedded, torch.autograd.grad(log_odds, embedded), strict=True)
    sums = sum((x * g).sum(2)[0].detach().roll(-shift) for shift, (x, g) in enumerate(pairs))
    assert found.probability == pytest.approx(log_odds.sigmoid().item(), abs=1e-5)
    assert found.scores == pytest.approx(by_word(inputs, sums), abs=1e-3)


@pytest.mark.parametrize("kind", ["roberta", "longformer", "big_bird", "mpnet"])
def test_the_rules_hold_where_a_long_document_is_computed_again(encoders, monkeypatch, kind):
    model = Classifier(encoders.make(kind, tiny.THREE_CLASSES.classes))
    explainer = Attributor(model, tiny.THREE_CLASSES, "relevance", Attribution())
    documents = [LONG.with_segments([LONG, SHORT])]
    (kept,), (plain,) = explainer.predict(documents), model.predict(documents)
    monkeypatch.setattr(
        encoding.Encoder, "batches", lambda _, some: [[n] for n in range(len(some))]
    )
    monkeypatch.setattr(gating, "_SUBWORDS_KEPT", 0)
    (again,) = explainer.predict(documents)
    assert again.class_scores == pytest.approx(kept.class_scores, abs=1e-4)
    assert kept.scores.all() and kept.query_scores.all()
    assert kept.probabilities == pytest.approx(plain.probabilities, abs=1e-5)


@pytest.mark.parametrize(
    ("variant", "mode", "dataset"),
    [
        ("compositional", "frozen", "classes"),
        ("weighted", "finetune", "planted"),
        ("evidence-rate", "frozen", "classes"),
        ("evidence-rate-auto", "frozen", "planted"),
        ("roberta", "finetune", "planted"),
        ("bigru", "frozen", "classes"),
    ],
)
def test_each_kind_of_run_is_explained_with_its_own_prediction(
    workspace, encoders, variant, mode, dataset
):
    splits, task = tiny.planted_classes_and_query()
    if dataset == "planted":
        splits, task = {name: each[:4] for name, each in tiny.planted().items()}, Task()
    document = tiny.add_planted(workspace, "small", splits, task).split("dev")[1]
    run = tiny.train(workspace, variant, encoders["roberta"], dataset="small", mode=mode, epochs=1)
    model = kinds.open_as_made(workspace, run, Use())
    (found,) = Attributor(model, task, "relevance", Attribution()).predict([document])
    assert found.probabilities == pytest.approx(
        model.predict([document])[0].probabilities, abs=5e-3
    )
    assert np.isfinite(found.scores).all() and found.scores.any()


def test_a_layer_without_a_rule_is_named_and_nothing_is_stored(workspace, encoders, tmp_path):
    classifier(encoders, tmp_path / "model", "bert", hidden_act="relu2")
    with pytest.raises(
        RationaleError, match=r"ReLUSquaredActivation.*square.*integrated-gradients"
    ):
        rationale.explain(workspace, str(tmp_path / "model"), dataset="planted")
    assert not workspace.runs.of("planted")


def test_a_step_with_a_backward_pass_of_its_own_is_refused():
    class Hidden(torch.autograd.Function):
        forward = staticmethod(lambda context, x: x.sin())
        backward = staticmethod(lambda context, gradient: gradient)

    gates = torch.ones(2, requires_grad=True)
    with Rules():
        output, aside = Hidden.apply(gates).sum(), gates.sum()
        gates.sin()  # no relevance reaches it
    assert torch.autograd.grad(aside, gates)[0].tolist() == [1, 1]
    with pytest.raises(RationaleError, match="no rule for this model's step Hidden"):
        torch.autograd.grad(output, gates)


def test_it_is_the_default_unless_an_option_belongs_to_another_method(workspace, encoders):
    folder, given = encoders.make("bert", LABELS), {"dataset": "planted", "sample_size": 1}
    printed = command("explain", folder, "--dataset", "planted", "--split", "dev", "--json")
    run = workspace.runs.open(printed["id"])
    assert run.record.variant == "relevance" and not kinds.abilities(workspace, run).slow
    document = workspace.dataset("planted").split("dev")[0]
    (typed,) = Scorer(workspace).score([run], typed_document(document.text))
    assert typed.scores == pytest.approx(run.prediction("dev", document).scores, abs=1e-4)
    stepped = rationale.explain(workspace, folder, steps=2, **given)
    assert stepped.record.variant == "integrated-gradients"


def test_an_applied_explainer_keeps_to_its_sample(workspace, encoders):
    run = rationale.explain(
        workspace, encoders.make("bert", LABELS), dataset="planted", sample_size=2
    )
    tiny.add_planted(workspace, "other", tiny.planted(seed=1))
    applied = Apply(run_id=run.id, dataset="other").run(workspace, Observer())
    assert [len(applied.predictions(each)) for each in ("dev", "test")] == [2, 2]
    assert applied.record.options["sample_size"] == 2
