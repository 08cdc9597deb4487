"""What a config may say. docs/configuration.md describes each key."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationInfo,
    WrapSerializer,
    WrapValidator,
    field_serializer,
    field_validator,
    model_validator,
)

from svmbands.config.steps import preprocess_steps
from svmbands.config.values import (
    MOST_SPLITS,
    BandList,
    Contrast,
    Count,
    Distance,
    Name,
    Names,
    NoData,
    Position,
    UnitName,
    amount_range,
    as_list,
    auto_or,
    class_pairs,
    filter_count,
    folds_setting,
    gases_by_name,
    scene_list,
    shared_setting,
    width_range,
)

INPUT_KINDS = ("simulate", "releases", "library", "scene", "specimens", "table")
_MOST_GIVEN = 20  # sets of filters; a model is trained for each
_MOST_IN_A_SET = 500  # filters; as many as a spectrometer has channels
_USUAL_FOLDS = 5
MAX_QUANTITIES = 20
MAX_CLASSES = 64  # 2,016 pairs; more is likelier a wrong column or image than a study
_MOST_SCENES = 1000  # each is a job, and keeps 600 of the pixels
_LONGEST_SIDE = 100_000  # pixels; a long flight line has a fifth of that
_LARGEST_C = 1e100  # far past where the margin is hard; its square must not overflow
_LARGEST_SEED = 2**128  # NumPy's own seeds have this many bits


class ConfigSection(BaseModel):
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


class FileSettings(ConfigSection):
    """A file that the config names. A path alone stands for {file: path}."""

    file: Name

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value


class ImageSettings(FileSettings):
    """A label image or a mask."""

    dataset: str | None = None


class LabelSettings(ImageSettings):
    """A scene's label image, or a file of drawn features with the column that labels them."""

    column: Name | None = None


class CubeSettings(ImageSettings):
    """A cube, with whatever its file does not say."""

    axes: Annotated[list[str] | None, BeforeValidator(as_list)] = None
    wavelengths: Annotated[list[float] | str | None, Field(union_mode="left_to_right")] = None
    unit: UnitName = None
    no_data: NoData | None = None


class ReferenceSettings(FileSettings):
    """A reference spectrum."""

    block: Annotated[int | str | None, Field(union_mode="left_to_right")] = None
    unit: UnitName = None
    quantity: (
        Literal[
            "absorbance",
            "transmittance",
            "reflectance",
            "absorption-per-ppm-m",
            "absorbance-per-ppm-m",
            "cross-section",
        ]
        | None
    ) = None


class GasSettings(ConfigSection):
    """A gas or an interferent. Without a spectrum it is a built-in one."""

    spectrum: ReferenceSettings | None = None
    amount: Annotated[tuple[float, float] | None, BeforeValidator(amount_range)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"spectrum": value} if isinstance(value, str) else value


GasTarget = Annotated[
    dict[Name, GasSettings], BeforeValidator(gases_by_name), Field(max_length=MAX_CLASSES)
]


class RangeSettings(ConfigSection):
    """The centres of a simulated instrument's first and last band."""

    first: Position = Field(alias="from")
    to: Position
    count: int = Field(default=20, ge=2, le=512)


class SimulateSettings(ConfigSection):
    """The `simulate` input."""

    gases: Annotated[GasTarget, Field(min_length=1)] = dict.fromkeys(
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


class LibrarySettings(ConfigSection):
    """The `library` input."""

    gases: Annotated[GasTarget, Field(min_length=1)]
    background: Annotated[list[CubeSettings], BeforeValidator(as_list), Field(min_length=1)]
    camera: Literal["auto", "still", "moving"] = "auto"
    air_mass: Annotated[float, Field(gt=0, le=100, allow_inf_nan=False)] = 1.0
    contrast: Contrast | None = None


class ReleaseSettings(ConfigSection):
    """One entry of the `releases` input."""

    cubes: Annotated[list[CubeSettings], BeforeValidator(as_list), Field(min_length=1)]
    background: Annotated[list[CubeSettings], BeforeValidator(as_list)] = []
    masks: Annotated[list[ImageSettings], BeforeValidator(as_list)] = []


def _check_target(section: ConfigSection, classes: str, quantity: str) -> None:
    keys = {key for key, value in section if value}
    if (classes in keys) == (quantity in keys):
        may_have_none = classes not in keys and isinstance(section, SceneSettings | TableSettings)
        message = f"should have either '{classes}', for classes, or '{quantity}', for a quantity"
        if may_have_none:
            message += f", or '{classes}: none', to choose bands without labels"
        raise ValueError(message)
    is_unlabelled = getattr(section, "is_unlabelled", False)
    if (quantity in keys or is_unlabelled) and keys & {"ignore", "names"}:
        target = f"{classes}: none" if is_unlabelled else quantity
        raise ValueError(f"should have no 'ignore' or 'names' beside '{target}': it has no classes")


class ColumnSettings(ConfigSection):
    """The headings of what is to be predicted, and of what is held out together."""

    label: Name | None = None
    value: Name | list[Name] | None = None
    group: Name | None = None

    @field_validator("value")
    @classmethod
    def _each_quantity_once(cls, value: str | list[str] | None) -> str | list[str] | None:
        names = [name.casefold() for name in as_list(value or [])]
        if len(names) > MAX_QUANTITIES:
            raise ValueError(f"should list at most {MAX_QUANTITIES} properties, not {len(names)}")
        if repeated := [name for name in as_list(value or []) if names.count(name.casefold()) > 1]:
            raise ValueError(f"should name {repeated[0]!r} only once")
        return value

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        _check_target(self, "label", "value")
        return self

    @property
    def quantities(self) -> list[str]:
        """Return the headings under `value`, of which there are none for classes."""
        return list(as_list(self.value or []))

    @property
    def targets(self) -> list[str]:
        """Return the headings of all that is to be predicted."""
        return [self.label] if self.label else self.quantities

    @property
    def target(self) -> str:
        """Return the first of the `targets`, by which their sheet is found, or "" without any."""
        return next(iter(self.targets), "")


class SceneSettings(ConfigSection):
    """The `scene` input."""

    cube: CubeSettings
    labels: LabelSettings | None = None
    values: LabelSettings | None = None
    names: dict[int, Name] = {}
    ignore: Names = []

    @property
    def is_unlabelled(self) -> bool:
        """Return whether the config says that the scene has no labels."""
        return self.labels is not None and self.labels.file.lower() == "none"

    @field_serializer("labels", mode="wrap")
    def _word_alone(self, labels: LabelSettings | None, dump: Callable[[Any], Any]) -> Any:
        return "none" if self.is_unlabelled else dump(labels)

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        _check_target(self, "labels", "values")
        return self


class SheetSettings(CubeSettings, ColumnSettings):
    """A sample sheet, the headings of its columns, and what its cubes' files do not say."""

    cube: Name


class SpecimenSettings(ConfigSection):
    """The `specimens` input."""

    cubes: dict[Name, Annotated[list[CubeSettings], BeforeValidator(as_list)]] = {}
    sheet: SheetSettings | None = None
    mask: ImageSettings = ImageSettings(file="auto")
    ignore: Names = []

    @field_serializer("mask", mode="wrap")
    def _word_alone(self, mask: ImageSettings, dump: Callable[[Any], Any]) -> Any:
        return dump(mask) if mask.dataset else mask.file


class CalibrationSettings(ConfigSection):
    """The references, as paths or as patterns with each cube's {stem} or {folder}."""

    white: CubeSettings
    dark: CubeSettings | None = None


class TableSettings(ColumnSettings):
    """The `table` input."""

    file: Name
    labels: Name | None = None
    id: Name | None = None
    drop: Names = []
    dataset: Names = []
    bands: Names = []
    no_data: NoData = []
    unit: UnitName = None
    ignore: Names = []

    @property
    def is_unlabelled(self) -> bool:
        """Return whether the config says that the table has no labels."""
        return (self.label or "").lower() == "none"

    @property
    def targets(self) -> list[str]:
        """Return the headings of all that is to be predicted, which are none without labels."""
        return [] if self.is_unlabelled else super().targets

    @field_validator("bands")
    @classmethod
    def _two_ends(cls, ends: list[str]) -> list[str]:
        if len(ends) not in (0, 2):
            raise ValueError("should be the spectrum's first and last heading, as in [450, 950]")
        return ends

    @field_validator("dataset")
    @classmethod
    def _each_once(cls, names: list[str]) -> list[str]:
        if len({name.casefold() for name in names}) < len(names):
            raise ValueError("should name each worksheet, variable or block only once")
        return names

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        """Check the target, if one is given. Subfolders, and a MAT file's y, need no heading."""
        if self.label or self.value or self.labels:
            _check_target(self, "label", "value")
        return self


class GivenSplitSettings(ConfigSection):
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


class SplitSettings(ConfigSection):
    """How pixels are divided into training and test sets."""

    by: Literal["auto", "cube", "region", "block", "group", "pixel"] = "auto"
    folds: Annotated[int | str, BeforeValidator(folds_setting)] = "auto"
    test_fraction: float = Field(default=0.3, gt=0, lt=1)
    block: int = Field(default=16, ge=2, le=_LONGEST_SIDE)
    gap: int = Field(default=2, ge=0, le=_LONGEST_SIDE)
    repeats: int = Field(default=1, ge=1, le=MOST_SPLITS)
    test: GivenSplitSettings | None = None

    @property
    def most_folds(self) -> int:
        """Return the number of folds that is asked for. `auto` may come to fewer, or to none."""
        if isinstance(self.folds, int):
            return self.folds
        return _USUAL_FOLDS if self.folds == "auto" else 0

    @property
    def hold_out_keys(self) -> list[str]:
        """Return the keys of the config that describe a hold-out."""
        stated = [key for key in ("test_fraction", "repeats") if key in self.model_fields_set]
        return [f"split.{key}" for key in (["test"] if self.test else stated)]


class BandSettings(ConfigSection):
    """How many bands to keep, and which must or must not be among them."""

    keep: Count = None
    shared: Annotated[int | str | None, BeforeValidator(shared_setting)] = None
    exclude: BandList = []
    include: BandList = []
    spacing: Distance = None
    tolerance: float = Field(default=0.005, ge=0, lt=0.5)

    @property
    def shared_count(self) -> int | None:
        """Return the number of shared bands, if the config states one."""
        return self.shared if isinstance(self.shared, int) else None


class GivenFilterSettings(ConfigSection):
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


def _as_name_or_list(value: Any, as_filters: Callable[[Any], Any]) -> Any:
    """Return a built-in sensor's name as it is, and pass a list of filters to `as_filters`."""
    return value if isinstance(value, str) else as_filters(value)


_Listed = Annotated[
    list[GivenFilterSettings],
    BeforeValidator(as_list),
    Field(min_length=1, max_length=_MOST_IN_A_SET),
    WrapValidator(_as_name_or_list),
    WrapSerializer(_as_name_or_list),
]
# A plain union would report each mistake twice, once for each of its kinds.
GivenSet = Annotated[
    list[GivenFilterSettings] | str, GetPydanticSchema(lambda _, schema_of: schema_of(_Listed))
]


class FilterSettings(ConfigSection):
    """The filters to design, and those to score."""

    design: Annotated[int | str | None, BeforeValidator(filter_count)] = None
    width: Annotated[tuple[Position, Position] | None, BeforeValidator(width_range)] = None
    catalogue: Name | None = None
    tolerance: Distance = None
    given: Annotated[dict[Name, GivenSet], Field(max_length=_MOST_GIVEN)] = {}
    use: Name | None = None


class SensorSettings(ConfigSection):
    """The errors of the sensor that gets built, and how readily it says `unknown`."""

    snr: float | None = Field(default=None, gt=0)
    noise: float | None = Field(default=None, ge=0, le=_LARGEST_C)
    gain_error: float = Field(default=0, ge=0, lt=1)
    unknown_rate: float = Field(default=0.01, ge=0, le=0.5)

    @model_validator(mode="after")
    def _one_noise(self) -> Self:
        if self.snr is not None and self.noise is not None:
            raise ValueError("should have either 'snr' or 'noise', which say the same")
        return self


class SvmSettings(ConfigSection):
    """How the L1 SVMs are fitted."""

    C: Annotated[float | None, auto_or(float, "a number above 0, up to 1e100", _LARGEST_C)] = None
    solver: Literal["auto", "highs"] = "auto"


class DetectionSettings(ConfigSection):
    """When a gas counts as found, and against what background its limit holds."""

    false_alarm_rate: float = Field(default=1e-3, ge=1e-9, le=0.1)
    alarms: Literal["auto", "pixels", "clusters"] = "auto"
    contrast: Contrast | None = None


class Settings(ConfigSection):
    """A whole config.

    None stands for `auto`, for `all` pairs, or for a default that depends on the input.
    """

    simulate: SimulateSettings | None = None
    releases: Annotated[dict[Name, ReleaseSettings] | None, Field(max_length=MAX_CLASSES)] = None
    library: LibrarySettings | None = None
    scene: Annotated[
        list[SceneSettings] | None, BeforeValidator(scene_list), Field(max_length=_MOST_SCENES)
    ] = None
    specimens: SpecimenSettings | None = None
    table: TableSettings | None = None
    recipe: Literal["robust", "plain"] = "robust"
    output: Name | None = None
    seed: int = Field(default=0, ge=0, le=_LARGEST_SEED)
    pairs: Annotated[list[tuple[Name, Name]] | None, BeforeValidator(class_pairs)] = None
    references: dict[Name, ReferenceSettings] = {}
    interferents: GasTarget = {}
    detection: DetectionSettings = DetectionSettings()
    calibration: CalibrationSettings | None = None
    preprocess: Annotated[list[str | dict[str, int]], BeforeValidator(preprocess_steps)] = []
    standardize: Literal["pixel", "band", "none"] | None = None
    split: SplitSettings = SplitSettings()
    bands: BandSettings = BandSettings()
    filters: FilterSettings | None = None
    sensor: SensorSettings = SensorSettings()
    svm: SvmSettings = SvmSettings()

    @property
    def has_shared(self) -> bool:
        """Return whether the run chooses bands for all classes, and stores their model."""
        return self.bands.shared != "none" and self.recipe != "plain"

    @field_serializer("scene", mode="wrap")
    def _one_alone(self, scenes: list[SceneSettings] | None, dump: Callable[[Any], Any]) -> Any:
        return dump(scenes)[0] if scenes and len(scenes) == 1 else dump(scenes)
