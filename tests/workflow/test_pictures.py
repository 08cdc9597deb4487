import io

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.font_manager import FontProperties, findfont, get_font
from PIL import Image

from svmbands.report.colours import map_colours
from svmbands.report.figures.font import font_families
from svmbands.report.figures.style import new_figure, save_figure, styled
from svmbands.report.maps.picture import map_picture


def shares(classes, present, names):
    """Of the picture, in each class's colour."""
    colours = map_colours(len(names) - 1)
    png = map_picture(classes, present, names, colours, "$a_1$ {x} " * 9, simulated=True)
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    return np.array([(pixels == rgb).all(axis=2).mean() for rgb in (255 * colours).round()])


@pytest.mark.parametrize("shape", [(4, 4), (256, 300), (2400, 1500)])
def test_a_maps_picture_shows_each_class_in_its_share(shape):
    classes = np.ones(shape, np.uint8)
    classes[: shape[0] // 4] = 2
    found = shares(classes, np.zeros((*shape, 0), bool), ["none", "a", "b"])
    assert found[1] / found[2] == pytest.approx(3, rel=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9000), (9000, 1)])
def test_a_thin_map_of_many_classes_has_them_all_in_its_legend(shape):
    names = [f"a long name for class number {n}" for n in range(20)]
    assert shares(np.ones(shape, np.uint8), np.zeros((*shape, 0), bool), names).all()


def test_a_mixture_is_striped_in_both_colours():
    present = np.tile([True, False, True], (90, 90, 1))
    found = shares(np.ones((90, 90), np.uint8), present, ["none", "a", "b", "c"])
    assert found[1] == pytest.approx(found[3], rel=0.05)
    assert found[2] < found[1] / 100


def test_scripts_that_the_small_font_lacks_come_from_the_whole_one(tmp_path):
    part, whole = (get_font(findfont(FontProperties(family=[name]))) for name in font_families())
    assert part.get_char_index(ord("µ"))
    assert not part.get_char_index(ord("Ж"))
    assert whole.get_char_index(ord("Ж"))
    figure = styled(new_figure)(2, "Жук")
    figure.subplots()
    save_figure(figure, tmp_path / "a.pdf")
    assert b"+DejaVuSans-Oblique" in (tmp_path / "a.pdf").read_bytes()


def test_a_users_own_font_stays():
    with rc_context({"font.family": ["serif"]}):
        assert font_families() == ["serif"]
