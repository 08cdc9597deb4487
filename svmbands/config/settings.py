"""What a config may say. docs/configuration.md describes each key."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from svmbands.config.steps import preprocess_steps
from svmbands.core.bands import Extent, Unit

INPUT_KINDS = ("simulate", "releases", "library", "scene", "specimens", "table")
_MAX_BAND = 1_000_000  # keeps a mistyped range from filling the memory
_DASH = r"(?:-|–|\.\.|:|\bto\b)"
MOST_FILTERS = 40  # as many as `auto` keeps of bands; a filter wheel has far fewer
_MOST_GIVEN, _MOST_IN_A_SET = 20, 500  # each set costs a training; the second is a spectrometer's
_MOST_REPEATS = (
    200  # each is a whole analysis; fifty already fix the mean to a seventh of the spread
)
_MIN_CONTRAST, _MAX_CONTRAST = 0.1, 150  # kelvin; more is likelier a temperature than a difference


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _auto_or(kind: Callable[[str], float], wanted: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if str(value).lower() == "auto":
            return None
        try:
            if 0 < kind(str(value)) < math.inf:
                return kind(str(value))
        except ValueError:
            pass
        raise ValueError(f"should be 'auto' or {wanted}")

    return BeforeValidator(check)


def _bands_or_wavelengths(value: Any) -> list[int | str]:
    """Band numbers, and then the texts that name wavelengths or ranges of them."""
    numbers, texts = set[int](), []
    for item in _as_list(value):
        text = "-".join(map(str, item)) if isinstance(item, list) else str(item)
        parts = text.split(",")
        # In "1,340-1,450 nm", the commas do not part a list.
        for part in [text] if re.search(r"\d,\d", text) and re.search("[^\\W\\d]", text) else parts:
            match = re.fullmatch(rf"\s*(\d{{1,7}})\s*(?:{_DASH}\s*(\d{{1,7}})\s*)?", part)
            first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
            if 1 <= first <= last <= _MAX_BAND:
                numbers.update(range(first, last + 1))
            else:
                wavelength_range(part)
                texts.append(part.strip())
    return [*sorted(numbers), *texts]


def wavelength_range(text: str) -> list[Extent]:
    """One wavelength, or the two ends of a range, of which the first may lack its unit."""
    with suppress(ValueError):
        ends = [extent(end) for end in re.split(rf"(?<!cm)(?<!cm\^)(?<!\de){_DASH}", text.lower())]
        if len(ends) <= 2 and (unit := ends[-1].unit):
            return [Extent(end.size, end.unit or unit) for end in ends]
    raise ValueError(
        "should list band numbers from 1, ranges such as 104-108, or wavelengths with their "
        "unit, such as 970 nm or 1340-1450 nm"
    )


def _pairs(value: Any) -> Any:
    if str(value).lower() in ("all", "none"):
        return None if value.lower() == "all" else []
    if not (value and isinstance(value, list)) or any(
        not isinstance(pair, list) or len(pair) != 2 for pair in value
    ):
        raise ValueError("should be 'all', 'none' or a list of pairs, such as [[GAA, MeS]]")
    return value


def _unit(value: Any) -> Any:
    return {"µm": "um", "μm": "um", "1/cm": "cm-1", "cm^-1": "cm-1", "cm⁻¹": "cm-1"}.get(
        str(value), value
    )


def position_and_unit(text: str) -> tuple[float, Unit | None]:
    """A number in the cubes' unit, or a number with its own unit."""
    match = re.fullmatch(r"\s*(\d+\.?\d*(?:e[+-]?\d+)?)\s*(.*?)\s*", text.lower())
    if not match or not float(match[1]) or _unit(match[2]) not in ("", *get_args(Unit)):
        raise ValueError("should be a number above 0, perhaps with nm, um or cm-1, as in 9.6 um")
    return float(match[1]), _unit(match[2]) or None


def extent(text: str) -> Extent:
    return Extent(*position_and_unit(text))


def _none_for_zero(value: Any) -> Any:
    return None if re.fullmatch(r"\s*0\.?0*\s*([^\W\d].*)?", str(value)) else value


def _width_range(value: Any) -> Any:
    """One width alone is both the least and the greatest."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = list(map(str, wavelength_range(value)))
    widths = _as_list(value)
    if not 1 <= len(widths) <= 2:
        raise ValueError("should be the least and the greatest width, as in [10 nm, 100 nm]")
    return widths[0], widths[-1]


def _filter_count(value: Any) -> int | str:
    if str(value).lower() == "auto":
        return "auto"
    if not str(value).isdecimal() or not 1 <= int(value) <= MOST_FILTERS:
        raise ValueError(f"should be 'auto' or a whole number from 1 to {MOST_FILTERS}")
    return int(value)


def _position(text: str) -> str:
    position_and_unit(text)
    return text


def _span(value: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = map(float, value if isinstance(value, list | tuple) else ())
        if 0 < low <= high < math.inf:
            return low, high
    raise ValueError("should be the least and the greatest amount, above 0, as in [500, 4000]")


def _contrast(kelvin: float) -> float:
    if not _MIN_CONTRAST <= abs(kelvin) <= _MAX_CONTRAST:
        raise ValueError(
            f"should be from {_MIN_CONTRAST} to {_MAX_CONTRAST} kelvin, or as far below zero: "
            "a gas cannot be seen against a background as warm as the air"
        )
    return kelvin


def _scenes(value: Any) -> Any:
    if value == []:
        raise ValueError("should have a 'cube' and its 'labels', or be a list of such entries")
    return _as_list(value)


def _gases(value: Any) -> Any:
    """Names alone, or names without a value, stand for built-in gases."""
    if isinstance(value, dict):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    names = _as_list(value)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ValueError("should name gases, each once, as in [SF6, ammonia] or {SF6: {}}")
    return {name: {} for name in names}


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]
Count = Annotated[int | None, _auto_or(int, "a whole number of 1 or more")]
UnitName = Annotated[Unit | None, BeforeValidator(_unit)]
Position = Annotated[str, AfterValidator(_position)]
Distance = Annotated[Position | None, BeforeValidator(_none_for_zero)]
BandList = Annotated[list[int | str], BeforeValidator(_bands_or_wavelengths)]
Contrast = Annotated[float, AfterValidator(_contrast)]


class Section(BaseModel):
    """A part of a config. Unknown keys are mistakes."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @field_validator("*", mode="before")
    @classmethod
    def _choice_in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        kinds = (each for each in (kind, *get_args(kind)) if get_origin(each) is Literal)
        choices = {choice.lower(): choice for each in kinds for choice in get_args(each)}
        return choices.get(value.lower(), value) if isinstance(value, str) else value


class FileSettings(Section):
    """A path alone stands for {file: path}."""

    file: Name

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value


class ImageSettings(FileSettings):
    """A label image or a mask."""

    dataset: str | None = None


class CubeSettings(ImageSettings):
    """A cube, with whatever its file does not say."""

    axes: Annotated[list[str] | None, BeforeValidator(_as_list)] = None
    wavelengths: Annotated[list[float] | str | None, Field(union_mode="left_to_right")] = None
    unit: UnitName = None


class ReferenceSettings(FileSettings):
    """A reference spectrum."""

    block: Annotated[int | str | None, Field(union_mode="left_to_right")] = None
    unit: UnitName = None
    quantity: (
        Literal["absorbance", "transmittance", "reflectance", "absorption-per-ppm-m"] | None
    ) = None


class GasSettings(Section):
    """A gas or an interferent. Without a spectrum it is a built-in one."""

    spectrum: ReferenceSettings | None = None
    amount: Annotated[tuple[float, float] | None, BeforeValidator(_span)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"spectrum": value} if isinstance(value, str) else value


Gases = Annotated[dict[Name, GasSettings], BeforeValidator(_gases)]


class RangeSettings(Section):
    """The centres of a simulated instrument's first and last band."""

    first: Position = Field(alias="from")
    to: Position
    count: int = Field(default=20, ge=2, le=512)


class SimulateSettings(Section):
    """The `simulate` input."""

    gases: Annotated[Gases, Field(min_length=1)] = dict.fromkeys(
        ("GAA", "MeS", "TEP"), GasSettings()
    )
    bands: RangeSettings | None = None
    noise: float = Field(default=0.06, ge=1e-4, le=10)
    size: int = Field(default=256, ge=48, le=1024)
    frames: int = Field(default=6, ge=1, le=1000)
    background_frames: int = Field(default=4, ge=0, le=1000)
    plume_height: float = Field(default=0.65, ge=0.1, le=0.9)
    shake: float = Field(default=0.0, ge=0, le=5)
    intruder: Literal["none", "vehicle", "dust"] = "none"

    @field_serializer("gases", mode="wrap")
    def _names_alone(self, gases: dict[str, GasSettings], dump: Callable[[Any], Any]) -> Any:
        return list(gases) if set(gases.values()) == {GasSettings()} else dump(gases)


class LibrarySettings(Section):
    """The `library` input."""

    gases: Annotated[Gases, Field(min_length=1)]
    background: Annotated[list[CubeSettings], BeforeValidator(_as_list), Field(min_length=1)]
    camera: Literal["auto", "still", "moving"] = "auto"
    contrast: Contrast | None = None


class ReleaseSettings(Section):
    """One entry of the `releases` input."""

    cubes: Annotated[list[CubeSettings], BeforeValidator(_as_list), Field(min_length=1)]
    background: Annotated[list[CubeSettings], BeforeValidator(_as_list)] = []
    masks: Annotated[list[ImageSettings], BeforeValidator(_as_list)] = []


class SceneSettings(Section):
    """The `scene` input."""

    cube: CubeSettings
    labels: ImageSettings
    names: dict[int, Name] = {}
    ignore: Names = []


class SheetSettings(CubeSettings):
    """A sample sheet, the headings of its columns, and what its cubes' files do not say."""

    cube: Name
    label: Name
    group: Name | None = None


class SpecimenSettings(Section):
    """The `specimens` input."""

    cubes: dict[Name, Annotated[list[CubeSettings], BeforeValidator(_as_list)]] = {}
    sheet: SheetSettings | None = None
    mask: ImageSettings = ImageSettings(file="auto")
    ignore: Names = []

    @field_serializer("mask", mode="wrap")
    def _word_alone(self, mask: ImageSettings, dump: Callable[[Any], Any]) -> Any:
        return dump(mask) if mask.dataset else mask.file


class CalibrationSettings(Section):
    """The references, as paths or as patterns with each cube's {stem} or {folder}."""

    white: CubeSettings
    dark: CubeSettings | None = None


class TableSettings(Section):
    """The `table` input."""

    file: Name
    labels: Name | None = None
    no_data: Annotated[list[float], BeforeValidator(_as_list)] = []
    label: Name
    group: Name | None = None
    unit: UnitName = None
    ignore: Names = []


class GivenSplitSettings(Section):
    """A given test set. Globs alone stand for {cubes: globs}."""

    cubes: Names = []
    column: Name | None = None
    value: Names = []
    file: Name | None = None
    labels: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_globs(cls, value: Any) -> Any:
        return {"cubes": value} if isinstance(value, str | list) else value

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        keys = {key for key, value in self if value}
        if keys not in ({"cubes"}, {"column", "value"}, {"file"}, {"file", "labels"}):
            raise ValueError("should be a glob of cubes, a 'column' and its 'value', or a 'file'")
        return self


class SplitSettings(Section):
    """How pixels are divided into training and test sets."""

    by: Literal["auto", "cube", "block", "group", "pixel"] = "auto"
    test_fraction: float = Field(default=0.3, gt=0, lt=1)
    block: int = Field(default=16, ge=2)
    gap: int = Field(default=2, ge=0)
    repeats: int = Field(default=1, ge=1, le=_MOST_REPEATS)
    test: GivenSplitSettings | None = None


class BandSettings(Section):
    """How many bands to keep, and which must or must not be among them."""

    keep: Count = None
    shared: Count = None
    exclude: BandList = []
    include: BandList = []
    spacing: Distance = None
    tolerance: float = Field(default=0.005, ge=0, lt=0.5)


class GivenFilterSettings(Section):
    """A Gaussian filter, a measured curve, or one of the cubes' bands."""

    centre: Position | None = None
    width: Position | None = None
    band: int | None = Field(default=None, ge=1)
    file: Name | None = None
    block: Annotated[int | str | None, Field(union_mode="left_to_right")] = None
    unit: UnitName = None

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        kinds = ({"centre", "width"}, {"band"}, {"file", "block", "unit"})
        keys = {key for key, value in self if value is not None}
        if not (keys & {"centre", "band", "file"} and any(keys <= kind for kind in kinds)):
            raise ValueError("should have a 'centre' and 'width', or a 'band', or a 'file'")
        return self


GivenSet = Annotated[
    list[GivenFilterSettings],
    BeforeValidator(_as_list),
    Field(min_length=1, max_length=_MOST_IN_A_SET),
]


class FilterSettings(Section):
    """The filters to design, and those to score."""

    design: Annotated[int | str | None, BeforeValidator(_filter_count)] = None
    width: Annotated[tuple[Position, Position] | None, BeforeValidator(_width_range)] = None
    tolerance: Distance = None
    given: Annotated[dict[Name, GivenSet], Field(max_length=_MOST_GIVEN)] = {}
    use: Name | None = None


class SvmSettings(Section):
    """How the L1 SVMs are fitted."""

    C: Annotated[float | None, _auto_or(float, "a finite number above 0")] = None
    solver: Literal["auto", "highs"] = "auto"


class DetectionSettings(Section):
    """When a gas counts as found, and against what background its limit holds."""

    false_alarm_rate: float = Field(default=1e-3, ge=1e-9, le=0.1)
    alarms: Literal["auto", "pixels", "clusters"] = "auto"
    contrast: Contrast | None = None


class Settings(Section):
    """None stands for `auto`, for `all` pairs, or for a default that depends on the input."""

    simulate: SimulateSettings | None = None
    releases: dict[Name, ReleaseSettings] | None = None
    library: LibrarySettings | None = None
    scene: Annotated[list[SceneSettings] | None, BeforeValidator(_scenes)] = None
    specimens: SpecimenSettings | None = None
    table: TableSettings | None = None
    output: Name | None = None
    seed: int = Field(default=0, ge=0)
    pairs: Annotated[list[tuple[Name, Name]] | None, BeforeValidator(_pairs)] = None
    references: dict[Name, ReferenceSettings] = {}
    interferents: Gases = {}
    detection: DetectionSettings = DetectionSettings()
    calibration: CalibrationSettings | None = None
    preprocess: Annotated[list[str | dict[str, int]], BeforeValidator(preprocess_steps)] = []
    standardize: Literal["pixel", "band", "none"] | None = None
    split: SplitSettings = SplitSettings()
    bands: BandSettings = BandSettings()
    filters: FilterSettings | None = None
    svm: SvmSettings = SvmSettings()

    @field_serializer("scene", mode="wrap")
    def _one_alone(self, scenes: list[SceneSettings] | None, dump: Callable[[Any], Any]) -> Any:
        return dump(scenes)[0] if scenes and len(scenes) == 1 else dump(scenes)
