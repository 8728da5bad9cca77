"""The CUDA path: on a GPU if there is one, or else on a pretend device that computes on the CPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

# Each kind of network, in each mode and precision. `on_gpu` takes any other variant too.
CASES = [
    "compositional:frozen:fp16:three",
    "evidence-rate:finetune:bf16:three",
    "fresh-topk:frozen:bf16:two",
    "soft-task-sana:finetune:fp16:two",
    "bigru-human:frozen:bf16:three",
    "reproduce",
]


def test_variants_train_apply_explain_and_score_text_on_cuda_without_the_hub(encoders, tmp_path):
    paths = [Path(__file__).parents[2]]
    if not torch.cuda.is_available():
        paths.append(Path(os.environ.get("RATIONALE_CORPORA", "")).parent / "tools")
        if not (paths[-1] / "pretend_cuda.py").is_file() or not shutil.which("g++"):
            pytest.skip("There is no GPU, and no pretend device in a folder beside the corpora.")
        if not torch.__version__.startswith("2.13."):
            pytest.skip("There is no GPU, and the pretend device is built for torch 2.13.")
    settings = {"RATIONALE_HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(map(str, paths))}
    done = subprocess.run(
        [sys.executable, "-m", "tests.training.on_gpu", encoders.root, *CASES],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    wanted = [f"{case} works" for case in CASES]
    assert done.stdout.splitlines() == wanted, done.stdout + done.stderr
