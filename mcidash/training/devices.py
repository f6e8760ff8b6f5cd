"""Which devices there are to train on."""

from functools import cache

from mcidash.errors import InputError, listing

DEVICE_TITLES = {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA GPU", "mps": "Apple GPU (MPS)"}


@cache
def available_devices() -> list[str]:
    import torch  # takes seconds, so only on demand

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name in DEVICE_TITLES if present.get(name, True)]


def resolve_device(name: str, *, needed: bool = True) -> str:
    """Check a device's name, and give the device to use. Only networks have `needed` a GPU."""
    if name not in ("auto", "cpu") and name not in available_devices():
        raise InputError(
            f'This computer has no device "{name}". Choose from {listing(available_devices())}.'
        )
    if name == "auto":
        return "cuda" if needed and "cuda" in available_devices() else "cpu"
    return name if needed else "cpu"
