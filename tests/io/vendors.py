"""Small files of instruments, written from the formats' published layouts."""

import struct

import numpy as np

VALUES = np.array([0.25, 0.5, 0.125, 0.75, 0.375, 0.625])
WHITE = np.array([8.0, 16, 32, 64, 128, 256])


def asd(values=VALUES, version=7, kind=1, has_white=True):
    header = bytearray(484)
    header[:3] = b"ASD" if version == 1 else b"as%d" % version
    struct.pack_into("<B4xffB4xH", header, 186, kind, 350, 1, 2 * (version > 1), len(values))
    if version == 1:
        return bytes(header) + values.astype("<f4").tobytes()
    reference = struct.pack("<h16xH", -has_white, 4) + b"leaf" + (WHITE * has_white).tobytes()
    return bytes(header) + (values * WHITE).tobytes() + reference


def omnic(values=VALUES, kind=17):
    file = bytearray(b"Spectral Data File\r\n".ljust(500, b"\0"))
    struct.pack_into("<H8xHII6xHII", file, 294, 2, 2, 360, 140, 3, 500, 4 * len(values))
    struct.pack_into("<4xIIIff", file, 360, len(values), 1, kind, 4000, 3990)
    return bytes(file) + values.astype("<f4").tobytes()


def spc(*spectra, dtype="f4", exponent=-128, axis=b""):
    spectra = spectra or [VALUES]
    flags = (dtype == "i2") + 4 * (len(spectra) > 1) + 0x80 * bool(axis)
    header = struct.pack("<BcxbIddIBB", flags, b"K", exponent, 6, 4000, 3990, len(spectra), 1, 2)
    scale = 1 if dtype == "f4" else 2.0 ** (8 * int(dtype[1]) - exponent)
    subheader = struct.pack("<xb30x", exponent)
    parts = (subheader + (scale * values).astype(f"<{dtype}").tobytes() for values in spectra)
    return header.ljust(512, b"\0") + axis + b"".join(parts)


def opus(values=VALUES, results=None):
    """`results` has the values of each block beside the sample's signal, by its type code."""

    def parameter(name, value):
        code, layout = {int: (0, "i"), float: (1, "d"), bytes: (2, "4s")}[type(value)]
        return struct.pack(f"<4shh{layout}", name, code, struct.calcsize(layout) // 2, value)

    facts = {b"DPF": 1, b"NPT": 6, b"FXV": 4000.0, b"LXV": 3990.0, b"CSF": 1.0, b"DXU": b"WN"}
    status = b"".join(map(parameter, facts, facts.values())) + b"END\0\0\0\0\0"
    sample, absorbance, blocks = 0x407, 0x100F, {}
    for kind, each in ({sample: WHITE} | (results or {absorbance: values})).items():
        blocks |= {kind: each.astype("<f4").tobytes(), kind + 16: status}
    directory, start = b"", 24 + 12 * (len(blocks) + 1)
    for kind, block in blocks.items():
        directory += struct.pack("<3i", kind, len(block) // 4, start)
        start += len(block)
    header = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622, 24, len(blocks) + 1, len(blocks))
    return header + directory + bytes(12) + b"".join(blocks.values())


def hitran(values, kelvin=296, first=900):
    head = f"{'SF6':>20}{first:10.4f}{first + 10:10.4f}{len(values):7}{kelvin:7.2f}{760:6.1f}"
    cells = [f"{value:10.3E}" for value in (*values, *[0] * (-len(values) % 10))]
    rows = ("".join(cells[n : n + 10]) for n in range(0, len(cells), 10))
    return "\n".join([f"{head}{max(values):10.3E}0.030   hexafluoride    air  1", *rows, ""])
