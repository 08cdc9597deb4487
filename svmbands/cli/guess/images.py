"""Guessing releases, and a labelled scene."""

from pathlib import Path
from typing import Any

from svmbands.cli.guess.folder import LABELS, PLUME_FREE, Guess, glob_or_list, images_in
from svmbands.io.folders import subfolders


def guess_releases(root: Path, folder: Path, guess: Guess) -> None:
    found = {}
    for child in subfolders(folder):
        cubes, masks = (list(kind) for kind in images_in(child, guess))
        inners = [inner for inner in subfolders(child) if inner not in cubes]
        cubes += [cube for inner in inners for cube in images_in(inner, guess)[0]]
        if cubes:
            found[child] = cubes, [mask for mask in masks if "mask" in mask.name.lower()]
    common = [c for child in found if PLUME_FREE.match(child.name) for c in found[child][0]]
    releases: dict[str, dict[str, Any]] = {}
    remarks = []
    for child, (cubes, masks) in found.items():
        own = [str(cube.relative_to(child)).replace(child.name, "") for cube in cubes]
        clear = [c for c, name in zip(cubes, own, strict=True) if PLUME_FREE.search(name)]
        frames = [cube for cube in cubes if cube not in clear and cube not in common]
        if not frames:
            continue
        release = releases[child.name] = {"cubes": glob_or_list(frames, root)}
        remark = f"{child.name}: {len(frames)} release cube(s)"
        if background := clear or common:
            release["background"] = glob_or_list(background, root)
            remark += f", and {len(background)} taken to be plume-free because of their names"
        else:
            remark += "; no name suggests a plume-free cube, so the frames give the background"
        if len(masks) == len(frames):
            release["masks"] = glob_or_list(masks, root)
            remark += "; the masks are paired with the cubes in order"
        remarks.append(remark + ".")
    if len(releases) > 1:
        guess.section = {"releases": releases}
        guess.remarks = ["Each subfolder is taken to be a release of one gas.", *remarks]
    elif found:
        guess.unreadable.append(f"Only {next(iter(found))} holds cubes; two chemicals are needed.")


def guess_scene(root: Path, folder: Path, guess: Guess) -> None:
    cubes, labels = images_in(folder, guess)
    fits = [(cube, image) for cube in cubes for image in labels if cubes[cube] == labels[image]]
    if not fits:
        guess.unreadable += [f"{cube} has no label image of its shape beside it." for cube in cubes]
        return
    best = max(fits, key=lambda pair: bool(LABELS.search(pair[1].name)))
    cube, image = (path.relative_to(root).as_posix() for path in best)
    guess.section = {"scene": {"cube": cube, "labels": image}}
    guess.remarks = [f"{cube} is taken to be a scene, with {image} as its labels."]
    if len(fits) > 1:
        guess.remarks.append("Other files would fit too, so check these two.")
