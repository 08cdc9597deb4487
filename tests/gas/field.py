"""A field trial in the long-wave infrared (8-12 um), with its truth. It shares no code with ours.

    r = render("SF6", seed=0)
    r.clear, r.frames             # (frames, rows, columns, bands), uW / (cm2 sr cm-1)
    r.wavenumbers                 # band centres, cm-1
    r.cl["SF6"]                   # (frames, rows, columns) concentration-path length, ppm m
    r.label                       # 0 for no gas, else 1 + the index in GASES of the strongest gas
    r.snr, r.nuisance             # the plume's ideal signal-to-noise; where the intruder is

On a 2 cm-1 grid, the ground gives e B(T) + (1 - e) sky, the plume t L + (1 - t) B(air) with
t = exp(-k CL), and the air between does likewise. Gaussian bands, fixed-pattern gain, offset drift
and white noise follow. The scene is drawn at 4 x 4 points a pixel and blurred by the optics, so
camera motion is not an interpolation of the output. The fixed pattern stays with the detector.

The gas spectra are made-up sums of Gaussians with roughly the real positions and strengths:
good for testing, not for designing an instrument.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

GRID = np.arange(790.0, 1300.0, 2.0)
NESR = 0.02  # noise in one band, uW / (cm2 sr cm-1): about 120 mK at 1000 cm-1 and 300 K
AIR, GROUND = 290.0, 299.0  # K
HORIZON = 0.3  # of the frame's height
FINE, MARGIN = 4, 16  # scene points a pixel; pixels of scene beyond each edge

# name: (peak CL of a release in ppm m, [(centre cm-1, FWHM cm-1, peak k in 1 / ppm m, base e)])
GASES = {
    "SF6": (25, [(946, 11, 5e-2)]),
    "NH3": (1200, [(931, 8, 1.1e-3), (966, 8, 1.2e-3), (875, 70, 1.2e-4), (1075, 90, 1.7e-4)]),
    "methanol": (600, [(1033, 6, 1.1e-3), (1012, 26, 5.5e-4), (1056, 22, 7e-4)]),
    "R134a": (150, [(1186, 28, 3.2e-3), (1104, 24, 1.3e-3), (975, 26, 6e-4), (843, 24, 2e-4)]),
    "ethylene": (700, [(949, 5, 2e-3), (915, 45, 1.7e-4), (985, 45, 1.9e-4)]),
    "DMMP": (80, [(1050, 26, 6e-3), (1075, 18, 2e-3), (914, 24, 1.2e-3), (1275, 24, 2e-3)]),
}


@dataclass
class Release:
    clear: np.ndarray
    frames: np.ndarray
    wavenumbers: np.ndarray
    cl: dict
    label: np.ndarray
    snr: np.ndarray  # length of the noise-free plume signal over all bands, in units of the noise
    snr_alone: dict  # the same for each gas, without the others
    nuisance: np.ndarray  # True on the vehicle, dust, cloud or bad pixels of each gas frame
    shifts: np.ndarray  # (rows, columns) by which the camera pointed away, clear frames first


def bump(x, centre, fwhm):
    return np.exp(-4 * np.log(2) * ((x - centre) / fwhm) ** 2)


def planck(temperature, nu=GRID):
    """Radiance in uW / (cm2 sr cm-1), with a last axis of wavenumbers."""
    return 1.191042e-6 * nu**3 / np.expm1(1.438777 * nu / np.asarray(temperature)[..., None])


def absorption(gas):
    """The library spectrum on GRID, in 1 / (ppm m), base e."""
    return sum(peak * bump(GRID, centre, fwhm) for centre, fwhm, peak in GASES[gas][1])


def response(centres, fwhm=None):
    """(GRID, bands) weights of Gaussian bands, by default as wide as their spacing."""
    centres = np.asarray(centres, float)
    weights = bump(GRID[:, None], centres, abs(centres[1] - centres[0]) if fwhm is None else fwhm)
    return weights / weights.sum(0)


def _blur(image, sigma):
    fy, fx = np.fft.fftfreq(image.shape[0])[:, None], np.fft.rfftfreq(image.shape[1])
    kernel = np.exp(-2 * (np.pi * sigma) ** 2 * (fy**2 + fx**2))
    return np.fft.irfft2(np.fft.rfft2(image) * kernel, image.shape)


def _texture(rng, n, scale):
    field = _blur(rng.standard_normal((n, n)), scale)
    return (field - field.mean()) / field.std()


QUARTZ = bump(GRID, 1090, 70) + 0.8 * bump(GRID, 1185, 70)
EMISSIVITY = np.array(
    [
        0.985 - 0.008 * bump(GRID, 900, 200),  # grass
        0.960 - 0.120 * QUARTZ,  # sandy soil
        0.950 - 0.040 * bump(GRID, 1100, 160) - 0.02 * bump(GRID, 875, 25),  # concrete
        0.920 - 0.050 * bump(GRID, 1020, 60) - 0.03 * bump(GRID, 1160, 50),  # paint
    ]
)
WARMTH = np.array([-3.0, 2.0, 3.0, 0.5])  # K above GROUND
WARMING = np.array([0.005, 0.03, 0.015, 0.04])  # K a frame
# Optical depth of the whole atmosphere: continuum, water at both ends, and ozone.
DEPTH = 0.25 + 0.9 * bump(GRID, 1300, 140) + 0.4 * bump(GRID, 790, 90) + 0.4 * bump(GRID, 1042, 50)


@lru_cache(2)
def _scene(size, seed):
    """Fine maps: four materials' shares, the sky's share, temperature, emissivity, elevation."""
    rng, n = np.random.default_rng([seed, 1]), (size + 2 * MARGIN) * FINE
    y = (np.arange(n)[:, None] / FINE - MARGIN) / size + np.zeros(n)
    sky = y < HORIZON + 0.015 * _texture(rng, n, 5 * FINE)[0]
    kind = np.argmax([_texture(rng, n, 7 * FINE) for _ in EMISSIVITY], axis=0)
    warmth = WARMTH[kind] + _texture(rng, n, 4 * FINE) + 0.5 * _texture(rng, n, FINE)
    maps = [(kind == k) & ~sky for k in range(len(EMISSIVITY))]
    maps += [sky, warmth, _texture(rng, n, 1.5 * FINE)]
    return np.array([_blur(m.astype(float), 0.5 * FINE) for m in maps] + [y])


def _look(scene, size, shift):
    """The maps as the pixels see them, with the camera pointed `shift` pixels away."""
    start = (MARGIN + np.asarray(shift)) * FINE
    (r, c), (a, b), n = np.floor(start).astype(int), start % 1, size * FINE
    w = scene[:, r : r + n + 1, c : c + n + 1]
    w = (1 - a) * w[:, :-1] + a * w[:, 1:]
    w = (1 - b) * w[:, :, :-1] + b * w[:, :, 1:]
    return w.reshape(-1, size, FINE, size, FINE).mean((2, 4))


def _puff(rng, y, x, progress, height):
    """A ragged puff, with a peak near 1, that drifts to the right, spreads and thins."""
    dy = (y - height - 0.02 * rng.standard_normal()) / (0.04 + 0.02 * progress)
    dx = (x - 0.22 - 0.55 * progress) / (0.07 + 0.04 * progress)
    ragged = np.exp(0.25 * _texture(rng, len(y), 2.0))
    return np.exp(-(dy**2 + dx**2) / 2) * ragged / (1 + 0.6 * progress)


def render(gas="SF6", seed=0, *, size=96, bands=20, fwhm=None, frames=4, clear=4, strength=1.0,
           height=0.68, jitter=0.0, pan=0.0, intruder=None, bad_pixels=False, scene_seed=0,
           nesr=NESR, air=AIR):  # fmt: skip
    """One release. `gas` is a name, a tuple of names or None; `bands` a count or centres in cm-1.

    `scene_seed` fixes the landscape and the detector, and `seed` the plume, noise and motion.
    `jitter` is the standard deviation along each axis, and `pan` the drift a frame, in pixels.
    """
    gases = () if gas is None else (gas,) if isinstance(gas, str) else tuple(gas)
    centres = (
        np.linspace(1e4 / 12, 1e4 / 8, bands) if np.isscalar(bands) else np.array(bands, float)
    )
    weights, scene, total = response(centres, fwhm), _scene(size, scene_seed), clear + frames
    key = [seed, *(list(GASES).index(g) + 1 for g in gases)]
    noise, wind, motion = (np.random.default_rng([k, *key]) for k in (2, 3, 4))
    detector = np.random.default_rng([scene_seed, 5])
    gain = 1 + 0.002 * detector.standard_normal((size, size, len(centres)))
    fault = detector.random((size, size))
    shifts = jitter * motion.standard_normal((total, 2)) + np.outer(np.arange(total), [0, pan])
    if np.abs(shifts).max() >= MARGIN - 1:
        raise ValueError("the camera leaves the scene: use less pan or jitter")
    b_air, path = planck(air), np.exp(-0.15 * DEPTH)
    downwelling = (1 - np.exp(-1.7 * DEPTH)) * planck(air - 10)

    cubes = np.empty((total, size, size, len(centres)), np.float32)
    cl = {g: np.zeros((frames, size, size)) for g in gases}
    snr_alone = {g: np.zeros((frames, size, size)) for g in gases}
    label, snr, nuisance = (np.zeros((frames, size, size), t) for t in (int, float, bool))
    for t in range(total):
        *shares, sky, warmth, roughness, elevation = _look(scene, size, shifts[t])
        shares = np.stack(shares, -1)
        y, x = (np.mgrid[:size, :size] + 0.5 + shifts[t][:, None, None]) / size
        i = t - clear  # the gas frame's index; negative in clear frames
        progress, event = i / max(frames - 1, 1), intruder if i >= 0 else None
        mark = np.zeros((size, size), bool)

        ground = np.clip(1 - sky, 1e-6, None)[..., None]
        emissivity = 1 - (1 - shares @ EMISSIVITY / ground) * (1 + 0.15 * roughness[..., None])
        temperature = GROUND + warmth + t * shares @ WARMING
        airmass = 2 + 3 * np.clip(elevation / HORIZON, 0, 1)
        l_sky = (1 - np.exp(-airmass[..., None] * DEPTH)) * planck(air - 6)
        down = downwelling
        if event == "cloud":  # a cloud crosses the sky, and its shadow cools the ground
            cover = 0.8 * bump(y, 0.12, 0.16) * bump(x, 0.2 + 0.6 * progress, 0.35)
            l_sky = l_sky + cover[..., None] * (planck(air - 5) - l_sky)
            shadow = 1 / (1 + np.exp((x + 0.3 * y - 0.4 - 0.6 * progress) / 0.04))
            temperature = temperature - shadow * 50 * (shares @ WARMING)  # by up to 2 K
            down = down + 0.15 * (1 + progress) * (planck(air - 5) - down)
            mark = (cover > 0.05) | ((shadow > 0.5) & (sky < 0.5))
        l_ground = emissivity * planck(temperature) + (1 - emissivity) * down
        radiance = (1 - sky[..., None]) * l_ground + sky[..., None] * l_sky
        if event == "vehicle":  # painted, at 315 K, on a road between the horizon and the plume
            box = (abs(y - 0.44) < 0.035) & (abs(x - 0.85 + 0.7 * progress) < 0.075)
            cover = _blur(box.astype(float), 0.6)
            body = EMISSIVITY[3] * planck(315.0) + (1 - EMISSIVITY[3]) * down
            radiance, mark = radiance + cover[..., None] * (body - radiance), cover > 0.01
        if event == "dust":  # clay and quartz at the air's temperature, blowing the other way
            depth = 0.4 * _puff(motion, y, x, 1 - progress, 0.45)
            extinction = 0.35 + 0.65 * bump(GRID, 1040, 110) + 0.25 * QUARTZ
            radiance = b_air + np.exp(-depth[..., None] * extinction) * (radiance - b_air)
            mark = depth > 0.005

        contrast = path * (radiance - b_air)
        if i >= 0:
            nuisance[i] = mark
        if i >= 0 and gases:
            depths = []
            for n, g in enumerate(
                gases
            ):  # a second gas lies a little lower, and overlaps the first
                cl[g][i] = strength * GASES[g][0] * _puff(wind, y, x, progress, height + 0.04 * n)
                depths.append(cl[g][i][..., None] * absorption(g))
            alone = [np.linalg.norm(contrast * np.expm1(-d) @ weights, axis=-1) for d in depths]
            for g, length in zip(gases, alone, strict=True):
                snr_alone[g][i] = length / nesr
            signal = contrast * np.expm1(-sum(depths))
            snr[i] = np.linalg.norm(signal @ weights, axis=-1) / nesr
            label[i] = np.where(snr[i] >= 0.5, np.array(key[1:])[np.argmax(alone, 0)], 0)
            contrast = contrast + signal
        cube = gain * ((b_air + contrast) @ weights) + nesr * noise.standard_normal(gain.shape)
        cube += 0.5 * NESR * noise.standard_normal(len(centres))  # offset drift
        if bad_pixels:  # 0.3 % dead, 0.5 % blinking from frame to frame, 0.5 % from band to band
            blink = (fault > 0.995) & (motion.random(fault.shape) < 0.5)
            cube[blink] += 30 * NESR
            flicker = (fault > 0.990) & (fault <= 0.995)
            cube[flicker] += 30 * NESR * (motion.random(cube[flicker].shape) < 0.5)
            cube[fault < 0.003] = 0
            if i >= 0:
                nuisance[i] |= (fault > 0.990) | (fault < 0.003)
        cubes[t] = cube
    return Release(
        cubes[:clear], cubes[clear:], centres, cl, label, snr, snr_alone, nuisance, shifts
    )
