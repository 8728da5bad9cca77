"""The command and Python import alike, and each writes a question's answer in its own way."""

import pandas as pd
import pytest

import rationale
from rationale.actions.import_dataset import ImportDataset
from rationale.options import as_flags
from rationale.training.observer import Observer
from tests.data.importers.test_importing import written
from tests.data.importers.test_proof import PHRASES, PLACES, TEXTS, evidence_of

PARTS = [{"text": text, "split": f"test r{n % 2}"} for n, text in enumerate(TEXTS)]


def test_python_imports_a_data_frame_and_a_datasets_object(workspace):
    import datasets

    frame = pd.DataFrame({"id": range(len(TEXTS)), "said": TEXTS, "why": [[p] for p in PLACES]})
    for name, source in {"frame": frame, "object": datasets.Dataset.from_pandas(frame)}.items():
        dataset = rationale.import_dataset(workspace, source, name=name, split="dev")
        assert evidence_of(dataset.split("dev")) == PHRASES
    with pytest.raises(rationale.RationaleError, match="only a file"):
        rationale.import_dataset(workspace, frame, name="later", queue=True)


def test_python_is_offered_keywords_and_the_command_flags(workspace, tmp_path):
    path = written(tmp_path, PARTS)
    with pytest.raises(rationale.RationaleError) as raised:
        rationale.import_dataset(workspace, path, name="mine")
    assert str(raised.value).endswith("split_of=('test r0=test', 'test r1=test')")
    assert "--" not in str(raised.value).replace(str(path), "")
    with pytest.raises(rationale.RationaleError) as raised, ImportDataset.naming_options(as_flags):
        ImportDataset(source=path, name="mine").run(workspace, Observer())
    assert str(raised.value).endswith("--split-of 'test r0=test' --split-of 'test r1=test'")
