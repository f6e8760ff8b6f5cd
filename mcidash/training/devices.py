"""Which devices there are to train on."""

import sys
from contextlib import suppress
from ctypes import CDLL
from functools import cache
from importlib.metadata import version

import joblib

from mcidash.errors import InputError, listing
from mcidash.training.schedule import Schedule

DEVICE_TITLES = {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA GPU", "mps": "Apple GPU (MPS)"}
_GPU_START, _GPU_STEP = 2, 3e-4  # seconds


@cache
def available_devices() -> list[str]:
    if not _may_have_a_gpu():
        return ["auto", "cpu"]
    import torch  # takes seconds, so only on demand

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name in DEVICE_TITLES if present.get(name, True)]


def _may_have_a_gpu() -> bool:
    with suppress(OSError):
        return bool(CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"))  # the driver
    return sys.platform == "darwin" or "rocm" in version("torch")


def resolve_device(name: str, fits: int, shape: tuple[int, int]) -> str:
    """Check a device's name, and give the one for this many networks on (rows, markers) each."""
    if name not in ("auto", "cpu") and name not in available_devices():
        raise InputError(
            f'This computer has no device "{name}". Choose from {listing(available_devices())}.'
        )
    if name == "auto":
        return "cuda" if _repays_a_gpu(fits, *shape) and "cuda" in available_devices() else "cpu"
    return name if fits else "cpu"


def _repays_a_gpu(fits: int, rows: int, markers: int) -> bool:
    """A GPU takes time to start and to launch each step, and next to none for a step's size.

    The CPU's costs were measured with `mlp`. The GPU's are estimates.
    """
    schedule = Schedule(rows, epochs=100)
    on_cpu = fits * (2e-5 + 4e-9 * schedule.batch * markers) / max(1, min(fits, joblib.cpu_count()))
    return schedule.steps * (on_cpu - _GPU_STEP) > _GPU_START
