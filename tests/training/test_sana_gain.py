"""SANA can raise accuracy at all: a planted task whose word list is mostly wrong."""

import numpy as np

from tests import tiny

DECIDING = [[f"bad{n}" for n in range(20)], [f"good{n}" for n in range(20)]]
WRONGLY_LISTED = [f"idle{n}" for n in range(200)]
UNLISTED = [f"filler{n}" for n in range(400)]
ALIKE = {"epochs": 12, "batch_size": 32, "learning_rate": 0.02, "traced_documents": 0}
ALIKE |= {"units": 8, "vector_size": 16, "dropout": 0}


def plant(workspace):
    """One word in thirty decides the label. It is listed, and so are four that say nothing."""
    draw = np.random.default_rng(0)

    def one(id, label):
        listed = [draw.choice(DECIDING[label]), *draw.choice(WRONGLY_LISTED, 4)]
        text = draw.permutation([*listed, *draw.choice(UNLISTED, 25)])
        return tiny.document(" ".join(text), label, id=id)

    sizes = {"train": 128, "dev": 2, "test": 400}
    splits = {name: [one(f"{name}{n}", n % 2) for n in range(size)] for name, size in sizes.items()}
    tiny.add_planted(workspace, "mostly-wrong", splits)
    listed = [*DECIDING[0], *DECIDING[1], *WRONGLY_LISTED]
    vectors = draw.normal(size=(len(listed) + len(UNLISTED), 16))
    vectors[:40, 0] += np.repeat([-4, 4], 20)  # as in real vectors, one direction tells polarity
    rows = zip([*listed, *UNLISTED], vectors, strict=True)
    files = workspace.home / "vectors.txt", workspace.home / "list.txt"
    files[0].write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    files[1].write_text("\n".join(listed))
    return files


def test_sana_beats_a_partly_wrong_list_at_either_weight_and_no_list_at_all(workspace):
    vectors, word_list = plant(workspace)

    def accuracy(variant, **options):
        choices = {"dataset": "mostly-wrong", **ALIKE, **options}
        runs = [tiny.train(workspace, variant, str(vectors), seed=n, **choices) for n in (1, 2, 3)]
        return np.mean([run.metrics("test")["document_accuracy"] for run in runs])

    others = [accuracy("bigru")]
    others += [accuracy("bigru-task", word_list=word_list, attention_weight=w) for w in (0.1, 1)]
    rounds = {"epsilon": 0.75, "epsilon_as_quantile": True}
    sana = accuracy("bigru-task-sana", word_list=word_list, attention_weight=1, **rounds)
    print(f"Without SANA: {np.round(others, 3)}. With it: {sana:.3f}")
    assert sana > max(others) + 0.05
