"""Tiny encoders and a tiny dataset. All texts here are model-written."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from rationale.data import words
from rationale.data.dataset import About
from rationale.data.task import Task
from rationale.locations import SHIPPED_DATA
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.models.variants.supervision import TaskLevel
from rationale.operations import training
from rationale.training.observer import Observer

LIMIT = 64  # subwords that the short encoders read at once
KINDS = ("roberta", "bert", "longformer", "big_bird", "modernbert", "distilbert", "mpnet")
FILLER = ["the", "film", "was", "and", "a", "story", "of", "with", "long", "night", "house"]
CLASS_WORDS = ["superb", "but", "is"]  # each is one subword to the tiny tokenizers
TWO_CLASSES = Task()
THREE_CLASSES = Task(classes=("first", "second", "third"), evidence_classes=(0, 1, 2))
WITH_QUERY = Task(evidence_classes=(0, 1), has_query=True)
WORD_LIST = Path(__file__).with_name("word-list.txt")  # the planted word, and one of the filler
AWKWARD = {
    record["id"]: record["text"]
    for record in map(json.loads, Path(__file__).with_name("awkward-texts.jsonl").open("rb"))
}


class Encoders:
    def __init__(self, root):
        self.root = root

    def __getitem__(self, kind):
        return self.make(kind)

    def for_variant(self, variant):
        return self.make(
            {"longformer": "longformer", "bigbird": "big_bird"}.get(variant, "roberta")
        )

    def make(self, kind, labels=None):
        """A masked language model, or a classifier if it has labels."""
        import torch
        import transformers

        folder = self.root / "-".join([kind, *(labels or ())])
        if not folder.exists():
            tokenizer = _word_pieces() if "bert" in (kind, kind[6:]) else _byte_pairs()
            config = transformers.AutoConfig.for_model(kind, **_settings(kind, tokenizer))
            auto = transformers.AutoModelForMaskedLM
            if labels:
                config.id2label = dict(enumerate(labels))
                auto = transformers.AutoModelForSequenceClassification
            torch.manual_seed(0)
            auto.from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return str(folder)


def _settings(kind, tokenizer):
    shared = {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
        "intermediate_size": 48,
        "initializer_range": 0.1,
        "max_position_embeddings": LIMIT,
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.cls_token_id,
        "eos_token_id": tokenizer.sep_token_id,
    }
    own = {
        "roberta": {"max_position_embeddings": LIMIT + 2},
        "mpnet": {"max_position_embeddings": LIMIT + 2},
        "distilbert": {"hidden_dim": 48},
        "longformer": {"max_position_embeddings": 258, "attention_window": 16},
        "big_bird": {"max_position_embeddings": 256, "block_size": 4, "num_random_blocks": 1},
        "modernbert": {
            "max_position_embeddings": 256,
            "local_attention": 16,
            "cls_token_id": tokenizer.cls_token_id,
            "sep_token_id": tokenizer.sep_token_id,
        },
    }
    return shared | own.get(kind, {})


def _corpus():
    return [(SHIPPED_DATA / "sample-reviews.txt").read_text(encoding="utf-8"), " superb" * 500]


def _byte_pairs():
    from transformers import RobertaTokenizer

    special = {token: id for id, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    return RobertaTokenizer(vocab=special).train_new_from_iterator(
        _corpus(), 900, show_progress=False
    )


def _word_pieces():
    from transformers import BertTokenizer

    return BertTokenizer().train_new_from_iterator(_corpus(), 900, show_progress=False)


def document(text, label=None, evidence=None, id="doc"):
    """Words are split at spaces, and sentences at a bar. `evidence` lists positions."""
    made = words.from_sentences(id, [sentence.split() for sentence in text.split("|")])
    marks = {} if evidence is None else {"model": np.isin(np.arange(len(made)), evidence)}
    return replace(made, label=label, annotations=marks)


def planted(seed=0):
    """A document is positive if it holds the word "superb", which is its evidence."""
    draw = random.Random(seed)

    def one(id, label):
        sentences = [draw.choices(FILLER, k=draw.randint(3, 9)) for _ in range(draw.randint(1, 14))]
        for sentence in sentences[::2] if label else ():
            # Never first: without its leading space, the word has other subwords.
            sentence.insert(max(1, draw.randrange(len(sentence))), "superb")
        flat = [word for sentence in sentences for word in sentence]
        text = "|".join(" ".join(sentence) for sentence in sentences)
        return document(text, label, [n for n, word in enumerate(flat) if word == "superb"], id)

    sizes = {"train": 32, "dev": 10, "test": 10}
    return {name: [one(f"{name}-{n}", n % 2) for n in range(size)] for name, size in sizes.items()}


def _holding(draw, word, id, label, sentences=2):
    """A short document with the word once in each sentence, as its evidence."""
    made = [draw.choices(FILLER, k=draw.randint(3, 6)) for _ in range(sentences)]
    for sentence in made:
        sentence.insert(draw.randrange(1, len(sentence)), word)
    flat = [each for sentence in made for each in sentence]
    text = "|".join(" ".join(sentence) for sentence in made)
    return document(text, label, [n for n, each in enumerate(flat) if each == word], id)


def planted_classes(train=48):
    """Each of three classes has its own word, which is the evidence."""
    draw, sizes = random.Random(0), {"train": train, "dev": 12, "test": 12}
    return {
        name: [_holding(draw, CLASS_WORDS[n % 3], f"{name}-{n}", n % 3) for n in range(size)]
        for name, size in sizes.items()
    }


def planted_query(train=96):
    """The label is 1 if both texts hold "superb". Either alone decides two documents in three."""
    draw, sizes = random.Random(0), {"train": train, "dev": 12, "test": 12}

    def one(id, in_text, in_query):
        text = _holding(draw, "superb" if in_text else "is", id, int(in_text and in_query), 1)
        query = document(f"the film {'superb' if in_query else 'is'}", None, [2], id)
        return replace(text, query_part=query)

    return {
        name: [one(f"{name}-{n}", n % 3 != 0, n % 3 != 1) for n in range(size)]
        for name, size in sizes.items()
    }


def planted_classes_and_query(size=3):
    """Return splits too small to learn from, and their task: three classes and a query."""
    texts, queries = planted_classes(), planted_query()
    splits = {
        name: [
            replace(text, query_part=other.query_part)
            for text, other in zip(texts[name][:size], queries[name], strict=False)
        ]
        for name in ("train", "dev")
    }
    return splits, replace(THREE_CLASSES, has_query=True)


def add_planted(workspace, name="planted", splits=None, task=TWO_CLASSES):
    return workspace.datasets.add(name, About(title=name, **vars(task)), splits or planted())


def recipe(variant, encoder, *, dataset="planted", mode="frozen", seed=1, **options):
    options = {"epochs": 2, "batch_size": 8, "precision": "fp32", "device": "cpu", **options}
    if isinstance(VARIANTS[variant].supervision, TaskLevel):
        options.setdefault("word_list", WORD_LIST)
    return Recipe.make(
        dataset=dataset, variant=variant, encoder=encoder, mode=mode, seed=seed, options=options
    )


def train(workspace, variant, encoder, observer=Observer(), **choices):
    return training.train(workspace, recipe(variant, encoder, **choices), observer)
