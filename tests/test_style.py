"""The colours, for both themes and for colour-blind readers."""

import tomllib
from itertools import combinations

import numpy as np
import pytest

from mcidash.evaluate.presets import pair, preset
from mcidash.figures import style
from mcidash.harmonize import HARMONIZERS
from samples import ROOT

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    rgb = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def test_every_colour_stands_out_from_both_backgrounds():
    theme = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
    dark = TO_XYZ[1] @ linear(theme["dark"]["backgroundColor"]) + 0.05
    for colour in (*style.PALETTE, style.GREY):
        own = TO_XYZ[1] @ linear(colour) + 0.05
        assert min(1.05 / own, own / dark) >= 3, colour


@pytest.mark.parametrize("vision", VISION)
def test_diagnoses_and_methods_stay_apart(vision):
    def lab(colour):
        x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear(colour), 0, 1) / TO_XYZ.sum(1))
        return np.array([116 * y, 500 * (x - y), 200 * (y - z)])

    pipelines = [*(pair(name, "logistic") for name in HARMONIZERS), *preset("recommended", [])]
    for a, b in combinations([*style.PALETTE[:2], *map(style.colour, pipelines)], 2):
        assert np.linalg.norm(lab(a) - lab(b)) > 15, (a, b)


def test_long_names_that_differ_only_at_the_end_stay_apart():
    names = [f"{'very_long_marker_name_' * 6}{end}" for end in ("mean", "variance")]
    assert len({style.text(name, 30) for name in names}) == 2
    assert len({style.wrapped(name, 26, 2) for name in names}) == 2
