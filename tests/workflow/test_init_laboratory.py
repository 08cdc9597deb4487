"""What `init` makes of a laboratory's folders and tables."""

import numpy as np
import pytest

from svmbands.study.load import load_study
from tests.laboratory import collinear, save_cube, save_rows
from tests.workflow.test_commands import invoke

LAYOUTS = {
    "folders": ("{kind}/{n}.hdr", None, None),
    "flat": ("{kind}_{n}.hdr", "white.hdr", None),
    "days": ("day{n}/{kind}/1.hdr", "day{n}/white.hdr", None),
    "one reference": ("{kind}/{n}.hdr", "white.hdr", "dark.hdr"),
    "a folder of references": ("{kind}/{n}.hdr", "refs/white_ref.hdr", "refs/dark_ref.hdr"),
    "one a class": ("{kind}/{n}.hdr", "{kind}/white.hdr", "{kind}/dark.hdr"),
    "one a cube": ("{kind}/a{n}.hdr", "{kind}/a{n}_white.hdr", "{kind}/a{n}_dark.hdr"),
    "captures": (
        "{kind}/scan_{n}/capture/scan_{n}.hdr",
        "{kind}/scan_{n}/capture/WHITEREF_scan_{n}.hdr",
        "{kind}/scan_{n}/capture/DARKREF_scan_{n}.hdr",
    ),
    "named captures": (
        "{kind}_{n}/capture/{kind}_{n}.hdr",
        "{kind}_{n}/capture/WHITEREF_{kind}_{n}.hdr",
        "{kind}_{n}/capture/DARKREF_{kind}_{n}.hdr",
    ),
    "fixed names": (
        "data/{kind}/{n}/raw.hdr",
        "data/{kind}/{n}/whiteReference.hdr",
        "data/{kind}/{n}/darkReference.hdr",
    ),
}


def specimens_of(folder):
    study = load_study(folder / "config.yaml")
    return study.classes, [
        each for source in study.input.sources.values() for each in source.specimens
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_specimens_are_found_with_their_references(tmp_path, layout):
    wanted = set()
    for kind in ("white", "red"):
        for n in range(3):
            files = [each and each.format(kind=kind, n=n) for each in LAYOUTS[layout]]
            for file in filter(None, files):
                save_cube(tmp_path / file, np.ones((2, 3, 12)))
            wanted.add((kind, *(file and tmp_path / file for file in files)))
    assert "taken to be a specimen" in invoke("init", tmp_path)
    classes, specimens = specimens_of(tmp_path)
    cubes = ((classes[each.label], each.cube) for each in specimens)
    assert wanted == {
        (kind, *(ref and (tmp_path / ref.path).resolve() for ref in (cube, cube.white, cube.dark)))
        for kind, cube in cubes
    }


def test_a_missing_reference_is_named_and_not_replaced_by_another(tmp_path):
    for file in (
        f"{kind}/{kind}_{n}{end}.hdr" for kind in "ab" for n in "123" for end in ("", "_white")
    ):
        if file != "a/a_1_white.hdr":
            save_cube(tmp_path / file, np.ones((2, 3, 12)))
    assert "a/a_1_white.hdr does not exist" in invoke("init", tmp_path)


def test_a_sample_sheet_is_found_with_its_groups_and_masks(tmp_path):
    lines = ["plant,File,variety,weight"]
    (tmp_path / "masks").mkdir()
    for n in range(12):
        save_cube(tmp_path / f"cubes/leaf{n}.hdr", np.ones((2, 3, 12)))
        np.save(tmp_path / f"masks/leaf{n}.npy", np.ones((2, 3), dtype=int))
        lines.append(f"p{n // 2},cubes/leaf{n}.hdr,{'ab'[n // 6]},{n}")
    (tmp_path / "samples.csv").write_text("\n".join(lines))
    assert "sample sheet" in invoke("init", tmp_path)
    classes, specimens = specimens_of(tmp_path)
    assert classes == ["a", "b"]
    assert [each.group for each in specimens] == [n // 2 for n in range(12)]
    assert specimens[10].mask.file == "masks/leaf10.npy"


def test_repeats_are_told_from_counters_and_a_published_split(tmp_path):
    X, y, samples = collinear(12, repeats=2)
    sides = np.where(samples < 3, "test", "train")
    oils = np.array(["olive", "rape", "corn"])[y]
    save_rows(tmp_path / "t.csv", X, set=sides, replicate=[1, 2] * 12, bottle=samples, oil=oils)
    assert "column: set, value: test" in invoke("init", tmp_path)
    table = load_study(tmp_path / "config.yaml").settings.table
    assert (table.label, table.group) == ("oil", "bottle")


def test_labels_are_found_in_a_second_file(tmp_path):
    X, y, _ = collinear(12)
    save_rows(tmp_path / "spectra.csv", X)
    (tmp_path / "labels.csv").write_text("origin\n" + "\n".join("abc"[each] for each in y))
    assert "Skipped" not in invoke("init", tmp_path)
    assert load_study(tmp_path / "config.yaml").classes == ["a", "b", "c"]
