"""Explainers. Run: python -m benchmarks.explainers [counterfactuals] [plain] [gradients]

`gradients` needs the tool that it compares with: pip install transformers-interpret
"""

import sys
from importlib.util import find_spec

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.timing import alone, run_chosen, timed
from rationale.data.task import Task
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


def _plain_pass(model, tokenizer, document):
    """Return gradient × input by word, from one forward and one backward pass in transformers."""
    inputs = tokenizer(document.text, return_offsets_mapping=True, return_tensors="pt")
    embeddings = model.get_input_embeddings()(inputs["input_ids"]).detach().requires_grad_()
    logits = model(inputs_embeds=embeddings).logits[0]
    (gradient,) = torch.autograd.grad(logits.max() - logits.min(), embeddings)
    products = (gradient * embeddings).sum(dim=2)[0, 1:-1].detach().numpy()
    sums, offsets = np.zeros(len(document)), inputs["offset_mapping"][0, 1:-1].tolist()
    for product, (start, end) in zip(products, offsets, strict=True):
        # A subword such as "didn" is shared by the words "did" and "n't".
        owners = (document.word_starts < end) & (document.word_ends > start)
        sums[owners] += product / owners.sum()
    return sums / np.abs(sums).max()


def plain(reviews=5, words=250, repeats=5):
    """Set gradient × input beside a plain pass, on reviews and on their first sentences."""
    model = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER).requires_grad_(False)
    tokenizer, explainer = AutoTokenizer.from_pretrained(CLASSIFIER), _explainer("gradient-x-input")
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
    run_chosen({"counterfactuals": counterfactuals, "plain": plain, "gradients": gradients})
