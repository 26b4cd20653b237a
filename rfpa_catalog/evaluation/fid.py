"""The Fréchet Inception distance between two sets of pictures. It needs the `fid` extra."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rfpa_catalog.errors import RfpaError
from rfpa_catalog.store.store import batches

MODEL = "timm/inception_v3.tv_in1k"
CAUTION = f"FID is from {MODEL}, not the original weights, so it cannot be set beside published figures."
_BATCH = 16


def fid(generated: Iterable[Image.Image], real: Iterable[Image.Image]) -> float | None:
    """None unless each set has two pictures or more."""
    ours, theirs = features(generated), features(real)
    return frechet_distance(ours, theirs) if min(len(ours), len(theirs)) > 1 else None


def frechet_distance(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> float:
    """|μ₁ − μ₂|² + tr(C₁ + C₂ − 2 √(C₁C₂)) for two tables of features, a row a picture.

    With C = RᵀR, the trace of the root is the sum of the singular values of R₁R₂ᵀ. That stays real and exact
    where there are fewer pictures than features.
    """
    a, b = (
        np.linalg.qr(rows - rows.mean(axis=0), mode="r") / np.sqrt(len(rows) - 1) for rows in (ours, theirs)
    )
    apart = np.square(ours.mean(axis=0) - theirs.mean(axis=0)).sum()
    return max(
        0.0, float(apart + np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.norm(a @ b.T, "nuc"))
    )


def features(pictures: Iterable[Image.Image]) -> NDArray[np.float64]:
    """The network's pooled features of each whole picture."""
    import torch

    network, prepare = _network(MODEL)
    rows: list[NDArray[np.float32]] = []
    with torch.inference_mode():
        for batch in batches(map(prepare, pictures), _BATCH):
            rows.extend(network(torch.stack(batch)).numpy())
    return np.array(rows, np.float64)


@cache
def _network(model: str) -> tuple[Any, Any]:
    import timm

    try:
        network = timm.create_model(f"hf-hub:{model}", pretrained=True, num_classes=0).eval()
    except Exception as error:  # the hub's client raises its own errors, and those of its transport
        raise RfpaError(
            f"FID needs {model} from Hugging Face, which could not be fetched ({type(error).__name__}). "
            "Connect once to download it, or leave fid out of the baselines."
        ) from error
    settings = timm.data.resolve_model_data_config(network) | {"crop_pct": 1.0, "crop_mode": "squash"}
    return network, timm.data.create_transform(**settings)
