"""Run: python -m benchmarks.explainers [relevance] [counterfactuals] [plain] [gradients]

Two compare with tools that must be installed: pip install --no-deps lxt transformers-interpret
"""

import sys
import time
from functools import partial
from importlib.util import find_spec
from itertools import chain
from types import SimpleNamespace

import numpy as np
import torch
from captum.attr import LayerIntegratedGradients
from sklearn.metrics import average_precision_score
from transformers import AttentionInterface, AutoModelForSequenceClassification, AutoTokenizer
from transformers.activations import GELUActivation
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from benchmarks.timing import alone, run_chosen, timed
from rationale.data.prediction import Prediction
from rationale.data.task import Task
from rationale.data.words import keeping
from rationale.evaluation import faithfulness
from rationale.evaluation.rules import Rule
from rationale.models.recipe import Recipe
from rationale.operations.attention_targets import targeter
from rationale.progress import silent
from rationale.sana import targets
from rationale.systems.attribution import Attributor
from rationale.systems.explainer_methods import Attribution
from rationale.systems.hub_classifier import Classifier
from rationale.training import loop
from rationale.training.batching import passes
from rationale.training.device import Device
from rationale.training.runners import make_runner
from rationale.workspace.workspace import Workspace

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
STEPS = 50
STEPS_AT_ONCE = 10
LONG_STEPS = 2


@torch.no_grad()
def _slow_loop(system, examples, words_per_pass):
    """The states are computed once here too. Each marked word then gets a sum of its own."""
    for indices in passes(examples, words_per_pass):
        some = [examples[index] for index in indices]
        attended = system(some).output.attended
        for example, attention, states in zip(
            some, attended.attention, attended.states, strict=True
        ):
            for word in targets.marked(example.target.first).nonzero()[0]:
                others = attention.clone()
                others[word] = 0
                system.head.classify(others / others.sum() @ states).sigmoid()


def counterfactuals():
    workspace = Workspace()
    documents = workspace.dataset("imdb-pos").split("train")[:64]
    for variant in ("bigru-task-sana", "soft-task-sana"):
        recipe = Recipe.make(dataset="imdb-pos", variant=variant)
        runner = make_runner(recipe, Device.choose(), workspace.features)
        examples = runner.examples(
            {"train": documents}, silent, targeter(workspace, recipe, silent)
        )["train"]
        print(
            f"{runner.device.hardware}, {variant}: "
            f"{_three_ways(runner.network.eval(), examples, recipe.settings.words_per_pass)}"
        )


def _three_ways(system, examples, size):
    plain, ours, slow = (
        min(timed(work) for _ in range(3))
        for work in (
            lambda: loop.predict(system, examples, size),
            lambda: loop.sana_round(system, examples, 1, size),
            lambda: _slow_loop(system, examples, size),
        )
    )
    return f"a pass {plain:.2f} s, SANA's {ours / plain:.2f} passes, the loop {slow / plain:.1f}"


def _explainer(method, **options):
    return Attributor(Classifier(CLASSIFIER), Task(), method, Attribution(**options))


def _loaded():
    model = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER).requires_grad_(False)
    return model, AutoTokenizer.from_pretrained(CLASSIFIER)


def _by_word(document, inputs, products):
    """Add up (1, subwords, width) for each word, as shares of the largest."""
    sums, offsets = np.zeros(len(document)), inputs["offset_mapping"][0, 1:-1].tolist()
    for product, (start, end) in zip(products.sum(dim=2)[0, 1:-1].tolist(), offsets, strict=True):
        # A subword such as "didn" is shared by the words "did" and "n't".
        owners = (document.word_starts < end) & (document.word_ends > start)
        sums[owners] += product / owners.sum()
    return sums / np.abs(sums).max()


def _plain_pass(model, tokenizer, document):
    """Return gradient × input by word, from one forward and one backward pass in transformers."""
    inputs = tokenizer(document.text, return_offsets_mapping=True, return_tensors="pt")
    embeddings = model.get_input_embeddings()(inputs["input_ids"]).detach().requires_grad_()
    logits = model(inputs_embeds=embeddings).logits[0]
    (gradient,) = torch.autograd.grad(logits.max() - logits.min(), embeddings)
    return _by_word(document, inputs, gradient * embeddings)


def _by_captum(model, tokenizer, document):
    """Return integrated gradients of the predicted class's log-odds, from the padding token."""
    inputs = tokenizer(document.text, return_offsets_mapping=True, return_tensors="pt")
    ids, baseline = inputs["input_ids"], inputs["input_ids"].clone()
    baseline[0, 1:-1] = tokenizer.pad_token_id
    sign = model(ids).logits.diff().sign().item()
    method = LayerIntegratedGradients(
        lambda ids: sign * model(ids).logits.diff()[:, 0], model.get_input_embeddings()
    )
    found = method.attribute(ids, baseline, n_steps=STEPS, internal_batch_size=STEPS_AT_ONCE)
    return _by_word(document, inputs, found)


def _with_lxt():
    """Return the classifier with LXT's rules in its layers, and its tokenizer."""
    # LXT's own copies of models need transformers 4, and DistilBERT is not among them.
    sys.modules["lxt.efficient.models"] = SimpleNamespace(get_default_map=None)
    from lxt.efficient import patches, rules

    model, tokenizer = _loaded()
    AttentionInterface.register("lxt", patches.wrap_attention_forward(sdpa_attention_forward))
    model.set_attn_implementation("lxt")
    for layer in model.modules():
        if isinstance(layer, torch.nn.LayerNorm):
            layer.forward = partial(patches.layer_norm_forward, layer)
        elif isinstance(layer, GELUActivation):
            layer.forward = partial(rules.identity_rule_implicit, layer.forward)
    return model, tokenizer


def _endings(count, words):
    """Return the last words of positive and negative IMDB dev reviews, and their evidence."""
    by_class = [
        [each for each in Workspace().dataset(name).split("dev") if each.evidence[-words:].any()]
        for name in ("imdb-pos", "imdb-neg")
    ]
    reviews = list(chain(*zip(*by_class, strict=False)))[:count]
    texts = [keeping(each, np.arange(len(each)) >= len(each) - words) for each in reviews]
    return texts, [each.evidence[-words:] for each in reviews]


def _comprehensiveness(classifier, document, scores):
    """Return the mean fall in the predicted class's probability, at ERASER's five shares."""
    scored = Prediction(id=document.id, scores=scores.astype(np.float32))
    rests = [keeping(document, ~Rule("top-k", k).mark(scored)) for k in faithfulness.SHARES]
    chances = np.array([each.probabilities for each in classifier.predict([document, *rests])])
    whole, *others = chances[:, chances[0].argmax()]
    return whole - np.mean(others)


def relevance(reviews=26, words=100):
    """Set the default explainer beside Captum's integrated gradients, and beside LXT."""
    (texts, evidence), explainer = _endings(reviews, words), _explainer("relevance")
    ways = {
        "Relevance": lambda some: [each.scores for each in explainer.predict(some)],
        f"Captum, {STEPS} steps": partial(map, partial(_by_captum, *_loaded())),
    }
    if find_spec("lxt"):
        ways["LXT"] = partial(map, partial(_plain_pass, *_with_lxt()))
    print(f"{explainer.device.hardware}; {len(texts)} texts of {words} words")
    found, figures = {}, []
    for name, way in ways.items():
        list(way([texts[0].first(3)]))
        began = time.perf_counter()
        found[name] = scores = list(way(texts))
        seconds = (time.perf_counter() - began) / len(texts)
        fall = np.mean(list(map(partial(_comprehensiveness, explainer.model), texts, scores)))
        precision = np.mean(list(map(average_precision_score, evidence, scores)))
        figures.append((seconds, fall))
        print(
            f"{name}: {seconds:.2f} s a text, comprehensiveness {100 * fall:.1f}, "
            f"MAP {100 * precision:.1f}",
            flush=True,
        )
    (seconds, fall), (their_seconds, their_fall), *_ = figures
    print(f"{their_seconds / seconds:.0f} times as fast, {fall / their_fall:.2f} times as faithful")
    if "LXT" in found:
        gap = np.abs(np.concatenate(found["LXT"]) - np.concatenate(found["Relevance"])).max()
        print(f"Scores from -1 to 1 differ from LXT's by at most {gap:.1e}")


def plain(reviews=5, words=250, repeats=5):
    """Set gradient × input beside a plain pass, on reviews and on their first sentences."""
    (model, tokenizer), explainer = _loaded(), _explainer("gradient-x-input")
    splits = Workspace().dataset("sample-reviews").splits.values()
    longest = sorted((each for split in splits for each in split), key=len, reverse=True)
    for documents in (
        [each.first(words) for each in longest[:reviews]],
        [each.first(each.sentences[0].stop) for each in longest[: 8 * reviews]],
    ):
        ways = (
            lambda some=documents: [each.scores for each in explainer.predict(some)],
            lambda some=documents: [_plain_pass(model, tokenizer, each) for each in some],
        )
        gap = max(np.abs(a - b).max() for a, b in zip(*(way() for way in ways), strict=True))
        ours, theirs = np.min([list(map(timed, ways)) for _ in range(repeats)], axis=0)
        print(
            f"{explainer.device.hardware}; {len(documents)} texts, {sum(map(len, documents))} "
            f"words: Rationale {ours:.2f} s, a plain pass {theirs:.2f} s, {ours / theirs:.2f} "
            f"times; scores from -1 to 1 differ by at most {gap:.1e}"
        )


def _ours(documents, steps):
    explainer, found = _explainer("integrated-gradients", steps=steps), []
    _explainer("integrated-gradients", steps=2).predict([documents[0].first(3)])
    seconds = timed(lambda: found.extend(each.scores for each in explainer.predict(documents)))
    return seconds, found


def _theirs(documents, steps):
    from transformers_interpret import SequenceClassificationExplainer

    tokenizer = AutoTokenizer.from_pretrained(CLASSIFIER)
    explainer = SequenceClassificationExplainer(
        AutoModelForSequenceClassification.from_pretrained(CLASSIFIER), tokenizer
    )
    explainer("A start", n_steps=2)
    found = []
    try:
        seconds = timed(
            lambda: found.extend(explainer(each.text, n_steps=steps) for each in documents)
        )
    except RuntimeError as error:
        return None, str(error).partition("\n")[0]
    by_word = []
    for document, pairs in zip(documents, found, strict=True):
        owners = tokenizer(document.words, is_split_into_words=True).word_ids()[1:-1]
        sums = np.bincount(owners, [score for _, score in pairs[1:-1]])
        by_word.append(sums / np.abs(sums).max())
    return seconds, by_word


def gradients():
    if find_spec("transformers_interpret") is None:
        return print("Skipped. To compare: pip install transformers-interpret", file=sys.stderr)
    short = Workspace().dataset("sst2").split("dev")[:2]
    ((ours, scores), memory), ((theirs, reference), their_memory) = (
        alone(each, short, STEPS) for each in (_ours, _theirs)
    )
    gap = max(np.abs(a - b).max() for a, b in zip(scores, reference, strict=True))
    print(
        f"{Device.choose().hardware}; {len(short)} sentences, {STEPS} steps; scores from -1 to 1 "
        f"differ by at most {gap:.1e} (theirs are of the probability, ours of the log-odds)"
    )
    print(
        f"Rationale {ours:.1f} s, {memory:.1f} GB; transformers-interpret {theirs:.1f} s, "
        f"{their_memory:.1f} GB"
    )
    long = [
        next(each for each in Workspace().dataset("eraser-movies").split("dev") if len(each) > 1500)
    ]
    (seconds, (scores,)), memory = alone(_ours, long, LONG_STEPS)
    print(
        f"{len(long[0])} words, {LONG_STEPS} steps: {np.count_nonzero(scores)} scored in "
        f"{seconds:.0f} s, {memory:.1f} GB"
    )
    return print(f"transformers-interpret: {alone(_theirs, long, LONG_STEPS)[0][1]}")


if __name__ == "__main__":
    run_chosen({each.__name__: each for each in (relevance, counterfactuals, plain, gradients)})
