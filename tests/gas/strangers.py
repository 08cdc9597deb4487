"""A second simulator that shares no code, gas, ground or unit with the package's own."""

import numpy as np
from scipy import ndimage

from svmbands.core.image import Image
from svmbands.gas.detection.clear_cells import DetectorSettings
from svmbands.gas.detection.release_gas import ReleaseGas
from svmbands.gas.frames.background import from_plume_free
from svmbands.gas.frames.own_frames import from_own_frames
from svmbands.gas.physics.radiance import RadianceModel
from svmbands.sources.gases.robust_frames import FrameChanges, changes_of


def field(rng, size, sigma):
    values = ndimage.gaussian_filter(rng.standard_normal((size, size)), sigma)
    return values / values.std()


def strange_release(
    scene_seed,
    gas_seed,
    *,
    size=96,
    n_bands=20,
    n_clear=4,
    n_frames=5,
    strength=1.0,
    height=0.62,
    take=0,
    anchored=False,
):
    """Plume-free frames, release frames, and the plume's signal in each in units of the noise."""
    site, gas = np.random.default_rng([1, scene_seed]), np.random.default_rng([2, gas_seed])
    rng = np.random.default_rng([3, scene_seed, gas_seed, take])
    microns = np.linspace(8, 11.5, n_bands)
    unit = 10.0 ** site.uniform(-6, 3)

    def planck(kelvin):
        return 1.191e8 / microns**5 / np.expm1(14388 / microns / np.asarray(kelvin)[..., None])

    def bump(centre, width):
        return np.exp(-0.5 * ((microns - centre) / width) ** 2)

    shape = sum(h * bump(gas.uniform(8.2, 11.3), gas.uniform(0.08, 0.25)) for h in (1, 0.6, 0.3))
    y, x = np.mgrid[:size, :size] / size
    sky = y < site.uniform(0.2, 0.4) + 0.03 * np.sin(9 * x)
    material = np.digitize(field(site, size, size / 12), [-0.6, 0.3, 2.0])
    emissivity = np.array(
        [0.98 - site.uniform(0, 0.12) * bump(site.uniform(8, 11), 0.4) for _ in range(4)]
    )[material]
    ground = 304 + site.uniform(-3, 3, 4)[material] + 1.2 * field(site, size, 1.5)
    rate = site.uniform(0.02, 0.25, 4)[material]
    sky_emissivity = 0.45 + 0.3 * bump(7.8, 0.4) + 0.15 * bump(9.6, 0.2) + 0.3 * y[..., None]
    gain = 1 + 0.005 * site.standard_normal((size, size, n_bands))
    noise = site.uniform(0.005, 0.02) * (1 + bump(11.5, 0.5))
    flicker = site.uniform(0, 0.3)

    frames, signals = [], []
    for t in range(n_clear + n_frames):
        kelvin = ground + (t + 3 * take) * rate + flicker * field(rng, size, 3)
        above = sky_emissivity * planck(285 + 0.1 * t + flicker * field(rng, size, 8))
        behind = np.where(sky[..., None], above, emissivity * planck(kelvin))
        age = (t - n_clear + 1) / n_frames
        centre, length = (0.2 + 0.2 * age, 0.06 + 0.1 * age) if anchored else (0.1 + 0.7 * age, 0.1)
        column = np.zeros((size, size))
        if t >= n_clear:
            distance = ((x - centre) / length) ** 2 + ((y - height) / (0.04 + 0.03 * age)) ** 2
            column = strength * np.exp(-distance / 2 + 0.3 * field(rng, size, 2)) / (2 + 2 * age)
        added = -np.expm1(-column[..., None] * shape) * (planck(293.0) - behind)
        measured = gain * (1 + 0.001 * t) * (behind + added)
        frames.append(unit * (measured + noise * rng.standard_normal(measured.shape)))
        signals.append(np.linalg.norm(added / noise, axis=2))
    return frames[:n_clear], frames[n_clear:], signals[n_clear:]


def outlined(clear, frames):
    """Each frame as a release's `cluster` job sees it."""
    images = [Image.of(np.asarray(frame, dtype=float)) for frame in frames]
    n_bands = images[0].shape[2]
    unknown = DetectorSettings(None, RadianceModel.unknown(n_bands), 1e-3)

    def agree(changes):
        positions = np.linspace(0, 0.4, n_bands)
        return ReleaseGas.of(changes, positions, np.zeros((0, n_bands)))

    if len(clear):
        background = from_plume_free([Image.of(np.asarray(cube, dtype=float)) for cube in clear])
    else:
        background = from_own_frames(
            images,
            lambda registered, rough: agree(
                [changes_of(each, rough, unknown) for each in registered]
            ).as_target(unknown),
        )
    surveyed = [FrameChanges.of(image, background, unknown) for image in images]
    gas = agree([each.changes for each in surveyed])
    pairs = zip(surveyed, images, strict=True)
    return [
        each.outline(image, background, gas.as_target(unknown, each.changes), None)
        for each, image in pairs
    ]


def plumes(clear, frames):
    """Where svmbands finds the plume in each frame."""
    return np.array(
        [np.vstack([s.plume for s in each.strips()]) for each in outlined(clear, frames)]
    )
