"""What was found of an encoder in int8 on one machine. Reading it needs no torch."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

FORMAT = 1
INT8 = "int8"
_LEAST_COSINE = 0.99
_LEAST_SPEEDUP = 1.1


@dataclass(frozen=True)
class Check:
    cosine: float  # to the float vectors after centring, at the worst layer
    speedup: float  # over the machine's best float type
    calibration: bytes

    @property
    def faithful(self) -> bool:
        return self.cosine >= _LEAST_COSINE

    @property
    def passed(self) -> bool:
        return self.faithful and self.speedup >= _LEAST_SPEEDUP

    @classmethod
    def read(cls, file: Path) -> "Check | None":
        """Return the stored check, or None if it is absent or damaged, and must be made again."""
        try:
            with np.load(file) as stored:
                return cls(**{name: stored[name].item() for name in stored})
        except (OSError, ValueError, EOFError, TypeError, BadZipFile):
            return None

    def write(self, file: Path) -> None:
        np.savez(
            file, cosine=self.cosine, speedup=self.speedup, calibration=np.void(self.calibration)
        )


def check_file(root: Path, encoder: str, revision: str, hardware: str, float_type: str) -> Path:
    """Return the check's place among the cached features. It holds for any number of threads."""
    processor = hardware.rpartition(",")[0]
    key = hashlib.sha256(json.dumps([encoder, revision, processor, float_type]).encode())
    return root / f"v{FORMAT}-{key.hexdigest()[:20]}-int8-check.npz"


def known_precision(root: Path, encoder: str, revision: str, hardware: str, float_type: str) -> str:
    """Return what auto means for a frozen encoder, as far as a stored check says."""
    check = Check.read(check_file(root, encoder, revision, hardware, float_type))
    return INT8 if check and check.passed else float_type
