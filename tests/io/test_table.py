import numpy as np
import pytest
from numpy.testing import assert_array_equal

from svmbands import InputError
from svmbands.io.table import read_layout, read_table

CLEAN = "type,450,550.5,650\nNA,0.25,1.5,-3\nmaïs,2,,1e-3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "titles and empty rows": "Run,2024,,\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "repeated header": CLEAN.replace("maïs", "type,450,550.5,650\nmaïs"),
    "quoted commas": 'type,450,"550,5",650\nNA,"0,25","1,5",-3\nmaïs,2,NA,"0,001"',
    "more columns": ',rep1,450,550.5,650,Type,note\n0,1,.25,1.5,-3,NA,"a,\nb"\n1,2,2,nan,1e-3,maïs',
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_table(save, form):
    table = read_table(save(FORMS[form]), label="type")
    assert_array_equal(table.spectra, [[0.25, 1.5, -3], [2, np.nan, 0.001]])
    assert (table.labels, table.groups) == (["NA", "maïs"], None)
    assert (table.wavelengths.tolist(), table.unit) == ([450, 550.5, 650], None)


@pytest.mark.parametrize(
    ("pattern", "unit"),
    [
        ("{} nm", "nm"),
        ("X{}", None),
        ("nm_{}", "nm"),
        ("X{}.nm", "nm"),
        ("wavelength_{}", None),
        ("{} (µm)", "um"),
        ("{}cm-1", "cm-1"),
        ("{} cm⁻¹", "cm-1"),
        ("{} 1/cm", "cm-1"),
    ],
)
def test_headings_give_the_centres_and_the_unit(save, pattern, unit):
    text = f"type,{pattern.format(451)},{pattern.format(460.5)}\na,1,2"
    table = read_table(save(text), label="type")
    assert (table.wavelengths.tolist(), table.unit) == ([451, 460.5], unit)


def test_rows_keep_their_group_and_line(save):
    path = save("Title\nid,type,400,410\n007,None,1,2\n\n8,1,3,4\n")
    table = read_table(path, label="type", group="id", unit="µm")
    assert (table.groups, table.rows.tolist(), table.unit) == (["007", "8"], [3, 5], "um")
    assert read_layout(path).others == table.others
    assert [row.cells for row in table.others.rows] == [["007", "None"], ["8", "1"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("type,400,410\na,1,oops", "row 2, column '410': 'oops'"),
        ("type,400,410\na,1,1_0", "row 2, column '410'"),
        ("type,400,410\na,1,1e999", "row 2, column '410'"),
        ("type,400,410\na,1", "row 2 has 2 cell"),
        ("type,400,410\na,1,5,2,5", "row 2 has 5 cell"),
        ("type,400,410\n,1,2", "row 2, column 'type' is empty"),
        ('type,400,410\na,"1,234",2', "thousands"),
        ("type;400;410\na;1.234;2,5", "has a point"),
        ('400,410,type\n1,2,"a\n3,4,b\n5,6,c', "row 2: the quotation marks"),
        ("type,400,41O,420\na,1,2,3", "'41O'"),
        ("type;400;410;1 700\na;1;2;3", "'1 700'"),
        ("type,400,#REF!,420\na,1,2,3", "'#REF!'"),
        ("type,400,400\na,1,2", "more than one column for 400"),
        ("type,400 nm,1 um\na,1,2", "mixes the units"),
        ("kind,400,410\na,1,2", "Set 'label' to .*'kind'"),
        ("type,400,410\n", "no spectra"),
        ("type,red,green\n", "no header row"),
    ],
)
def test_a_fault_is_named_with_its_place(save, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(save(text), label="type")
