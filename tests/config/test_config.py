import numpy as np
import pytest

from svmbands import InputError
from svmbands.core.names import safe_ids
from svmbands.study.load import load_study
from tests.workflow.helpers import MICRONS, save_config, save_envi, save_scene, save_table


def study_of(folder, text, encoding="utf-8"):
    (folder / "my.yaml").write_bytes(text.encode(encoding))
    return load_study(folder / "my.yaml")


def mistakes_of(folder, text=None, **config):
    with pytest.raises(InputError) as caught:
        study_of(folder, text) if text is not None else load_study(save_config(folder, **config))
    return str(caught.value)


@pytest.fixture
def releases(tmp_path):
    for name in ("a", "b"):
        for number in (1, 2, 10):
            save_envi(tmp_path / name / f"frame_{number}.hdr", np.ones((4, 5, 20), dtype="f4"))
    return {name: {"cubes": f"{name}/frame_*"} for name in "ab"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_stays_text_and_numbers_are_numbers(tmp_path, releases, encoding):
    text = "releases:\r\n  NO: {cubes: a/*.hdr}\r\n  010: {cubes: b/*.hdr}\r\nsvm: {C: 1e-3}\r\n"
    study = study_of(tmp_path, text + "seed: 010\r\npairs: [[010, NO]]\r\n", encoding)
    assert (study.classes, study.pairs) == (["NO", "010"], [(1, 0)])
    assert (study.settings.svm.C, study.settings.seed) == (0.001, 10)
    assert study.output == str(tmp_path / "results" / "my")


def test_a_choice_may_be_in_any_letter_case(tmp_path):
    text = "simulate: {intruder: Vehicle}\nstandardize: BAND\nbands: {keep: Auto}\n"
    settings = study_of(tmp_path, text).settings
    assert (settings.simulate.intruder, settings.standardize) == ("vehicle", "band")
    assert settings.bands.keep is None


def test_all_mistakes_come_at_once_with_keys_and_suggestions(tmp_path):
    message = mistakes_of(
        tmp_path,
        "releases:\n  A: {cubes: none/*.hdr, backgrund: x}\n  B: {cubes: b.hdr}\n"
        "standardise: pixel\nseed: 1\nseed: 2\nsplit: {by: blocks, test_fraction: 30}\n"
        "svm: {C: -1}\nbands: {exclude: [0]}\npairs: [[A, C]]\n",
    )
    for words in (
        "releases.A.backgrund: unknown key. Did you mean 'background'?",
        "standardise: unknown key. Did you mean 'standardize'?",
        "seed: duplicate key on line 6",
        "split.by: 'blocks' is not a choice. Did you mean 'block'?",
        "split.test_fraction: '30' should be less than 1",
        "svm.C: '-1' should be 'auto' or",
        "bands.exclude",
        "releases.A.cubes: none/*.hdr matches no file",
        "releases.B.cubes: b.hdr does not exist",
        "pairs: no class is 'C'",
    ):
        assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no 'key: value'"),
        ("seed: 1", "exactly one of"),
        ("simulate:\nscene: {cube: a, labels: b}", "simulate and scene"),
        ("simulate: {gases: [GAA, mes]}", "Did you mean 'MeS'"),
        ("simulate: {gases: [GAA, GAA]}", "each once"),
        ("simulate: [GAA]", "simulate:"),
        ("simulate:\n\tgases: x", "line 2"),
        ("simulate:\nbands: {keep: 21}", "bands.keep"),
        ("simulate:\nbands: {exclude: 19-21}", "no band 21"),
        ("simulate:\npairs: [GAA, MeS]", "list of pairs"),
        ("simulate:\nsplit: {by: group}", "needs a table"),
        ("releases: {A: , B: x.hdr}", "releases.B"),
        ("table: {file: x.csv, labels: y.csv}", "either 'label'"),
        ("simulate: &a {gases: *a}", "not valid YAML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    assert words in mistakes_of(tmp_path, text)


def test_exclude_takes_numbers_and_ranges(tmp_path):
    study = study_of(tmp_path, "simulate:\nbands: {exclude: [1, 4-6, '18 - 19', [9, 10]]}")
    assert study.settings.bands.exclude == [1, 4, 5, 6, 9, 10, 18, 19]


def test_globs_sort_naturally_and_count_an_envi_pair_once(tmp_path, releases):
    cubes = load_study(save_config(tmp_path, releases=releases)).input.sources["a"].cubes
    assert [cube.name for cube in cubes] == ["a/frame_1.hdr", "a/frame_2.hdr", "a/frame_10.hdr"]


def test_files_that_do_not_belong_together_are_named(tmp_path, releases):
    save_envi(tmp_path / "b" / "frame_2.hdr", np.ones((4, 5, 20), dtype="f4"), MICRONS + 0.1)
    save_envi(tmp_path / "small.hdr", np.ones((3, 5, 20), dtype="f4"))
    releases["a"]["background"] = "small.hdr"
    releases["c"] = {"cubes": "a/frame_1.img"}
    message = mistakes_of(tmp_path, releases=releases)
    assert "frame_2.hdr has 20 bands from 8.1" in message
    assert "but a/frame_1.hdr has 20 bands from 8 " in message
    assert "small.hdr is 3 × 5 pixels, but a/frame_1.hdr is 4 × 5" in message
    assert "a/frame_1.img is the same file as one under releases.a.cubes" in message
    assert "releases.c: the background cannot be estimated" in message


def test_labels_of_another_shape_are_refused(tmp_path):
    scene, _, labels = save_scene(tmp_path)
    np.save(tmp_path / "labels.npy", labels[1:])
    assert "labels.npy is 47 × 48" in mistakes_of(tmp_path, scene=scene)


def test_a_reference_is_converted_to_the_cubes_axis_or_refused(tmp_path):
    table = save_table(tmp_path / "t.tsv")
    rows = "".join(f"{1e7 / nm},{10 if nm == 420 else 100}\n" for nm in range(380, 480, 5))
    (tmp_path / "r.csv").write_text("wavenumber (cm-1),transmittance\n" + rows)
    config = save_config(tmp_path, table=table, references={"a": "r.csv"})
    reference = load_study(config).references[0]
    assert reference.positions[reference.values.argmax()] == pytest.approx(420)
    assert reference.values.max() == pytest.approx(1)
    far = {"a": {"file": "r.csv", "unit": "nm"}}
    assert "does not overlap" in mistakes_of(tmp_path, table=table, references=far)


def test_ids_are_safe_and_never_collide_in_pairs():
    names = ["GAA", "a", "A", "a_vs", "vs_b", "b", "a_vs_b", "x/y", "x y", "{é}", "..", "乙", "丙"]
    ids = safe_ids(names)
    assert ids[0] == "GAA"
    assert len({f"{a}_vs_{b}".lower() for a in ids for b in ids}) == len(names) ** 2
    assert all(id.isascii() and not set(id) & set("/{} ") and id[0] != "." for id in ids)
