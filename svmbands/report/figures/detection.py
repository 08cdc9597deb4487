"""The figures of how well gases are found."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.core.names import rounded
from svmbands.report.colours import GREY, INK, colour
from svmbands.report.figures.style import class_name, count_axis, new_figure, styled
from svmbands.tasks.gases.results import Detection, Limits


@styled
def roc_figure(data: DatasetSummary, detection: Detection) -> Figure:
    """Return each gas's ROC curve for single pixels, with the sensor and with all bands."""
    limits, n_gases = detection.limits, len(detection.named)
    figure = _figure(data, n_gases + 3)
    axes = figure.subplots()
    for gas in range(n_gases):
        axes.plot(limits.rates, 100 * limits.roc["full"][gas], "--", c=colour(gas), lw=0.9)
        sensor = 100 * limits.roc["sensor"][gas]
        axes.plot(limits.rates, sensor, c=colour(gas), label=class_name(data, gas))
    axes.axvline(detection.physics.false_alarm_rate, c=INK, lw=0.8, ls=":", label="Stated rate")
    axes.set(
        xscale="log",
        xlim=(None, 1),
        ylim=(_lowest_shown(limits), 100.5),
        xlabel="False-alarm rate of single pixels",
    )
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.set_ylabel("Test plume pixels detected (%)")
    kinds = [
        Line2D(
            [],
            [],
            c=GREY,
            label=f"{limits.kept_count} {'filters' if limits.of_filters else 'kept bands'}",
        ),
        Line2D([], [], c=GREY, ls="--", lw=0.9, label=f"All {limits.full_count} bands"),
    ]
    handles = axes.get_legend_handles_labels()[0]
    figure.legend(handles=[*handles, *kinds], loc="outside lower center", ncols=4)
    return figure


@styled
def limits_figure(data: DatasetSummary, detection: Detection) -> Figure:
    """Return the figure of each gas's detection limit by the number of bands.

    Each limit is divided by that of all bands, since gases differ in strength and unit, and some
    have no reference spectrum.
    """
    limits, physics = detection.limits, detection.physics
    figure = _figure(data, 3 * len(physics.gases) // 2)
    counts = sorted(limits.by_count)
    axes = figure.subplots()
    table = np.array([limits.by_count[n] for n in counts], dtype=float)
    for gas, absorber in enumerate(physics.gases):
        full, name = table[-1, gas], class_name(data, gas)
        if absorber and np.isfinite(full):
            name += f": {rounded(full)} {absorber.unit} with all bands"
        axes.plot(counts, table[:, gas] / full, "o-", c=colour(gas), ms=3.5, label=name)
        if limits.of_filters and (sensor_limit := limits.sensor[gas]):
            axes.plot(
                limits.kept_count, sensor_limit / full, "D", c=colour(gas), mec=INK, ms=5, zorder=3
            )
    if limits.of_filters:
        axes.plot([], [], "D", c="white", mec=INK, ms=5, label="The stored filters")
    axes.axhline(1, c=INK, lw=0.8, ls=":")
    axes.axvline(limits.kept_count, c=INK, lw=0.8, label=f"Kept: {limits.kept_count}")
    count_axis(axes, sorted({*counts, limits.kept_count}))
    axes.set_yscale("log")
    # One or two bands may be a hundred times worse, which would hide all that matters.
    kept = np.array(limits.sensor, dtype=float) / table[-1]
    axes.set_ylim(0.9, max(3.0, 1.5 * np.nanmax(kept, initial=0)))
    low, high = axes.get_ylim()  # the wider the range, the fewer labels fit in a decade
    steps = (1, 1.5, 2, 3, 5, 7) if high < 20 * low else (1, 3) if high < 2000 * low else (1,)
    axes.yaxis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_minor_locator(NullLocator())
    contrast = physics.radiance_model.contrast
    at_contrast = f",\nat a contrast of {contrast:g} K" if contrast else ""
    axes.set_ylabel(f"Detection limit ÷ that of all bands{at_contrast}")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _lowest_shown(limits: Limits) -> float:
    """Return the bottom of the ROC figure's vertical axis, in per cent.

    It lies just below the curves, since good ones would leave most of the whole range empty.
    """
    lowest = 100 * min(float(curves.min()) for curves in limits.roc.values())
    return max(0.0, min(95.0, lowest - 0.05 * (100 - lowest)))


def _figure(data: DatasetSummary, legend_entries: int) -> Figure:
    return new_figure(3.2 + 0.17 * (legend_entries // 3), data.note)
