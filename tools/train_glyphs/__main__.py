"""Train the glyph classifier: python -m tools.train_glyphs [FONT_FOLDER...]

The fonts are Debian's packages, which docs/price-images.md lists. The same fonts give the same lines.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from gleanery.images.ink import ink_of
from gleanery.images.line import find_line
from gleanery.images.network import GLYPHS, OTHER, WEIGHTS_PATH, save_layers, strip_of
from tools.train_glyphs.descent import TrainingSample, train
from tools.train_glyphs.rendering import SMALL, SMALL_AS, Centres, rendered_lines

LINES = 26_000
EPOCHS = 5
# Beginnings of file names; a family that is named twice is drawn twice as often. DejaVu Serif, Open Sans and
# WenQuanYi are left out, so that the benchmark shows how other typefaces fare.
FAMILIES = [
    "B612",
    "BebasNeue",
    "Cabin",
    "Caladea",
    "Cantarell",
    "Carlito",
    "CharisSIL",
    "ClearSans",
    "ComicNeue",
    "DejaVuSans",
    "DejaVuSans",
    "DejaVuSansMono",
    "Dosis",
    "DSEG7Classic",
    "DSEG7Classic",
    "DSEG7Modern",
    "DSEG7Modern",
    "FiraCode",
    "Go-",
    "Hack",
    "Inter",
    "Lato",
    "LeagueSpartan",
    "LiberationMono",
    "LiberationSans",
    "LiberationSans",
    "LiberationSerif",
    "NotoSansCJK",
    "NotoSerifCJK",
    "Oxygen",
    "Play-",
    "PTF",
    "PTS",
    "Quicksand",
    "Roboto",
    "texgyreadventor",
    "texgyrebonum",
    "texgyrecursor",
    "texgyreheros",
    "texgyrepagella",
    "texgyreschola",
]
_TOO_FAINT = re.compile(r"Thin|Hairline|ExtraLight|UltraLight")
_SAME_GLYPH = dict(zip(f"￥Ұ{SMALL}", f"¥¥{SMALL_AS}", strict=True))


def find_families(folders: Sequence[Path]) -> list[list[Path]]:
    found = {path.name: path for folder in folders for path in sorted(folder.rglob("*.[ot]t[fc]"))}
    usable = [path for name, path in sorted(found.items()) if not _TOO_FAINT.search(name)]
    families = [[path for path in usable if path.name.startswith(name)] for name in FAMILIES]
    if missing := [name for name, files in zip(FAMILIES, families, strict=True) if not files]:
        sys.exit(f"These fonts are not under {', '.join(map(str, folders))}: {', '.join(missing)}")
    return families


def labelled(steps: np.ndarray, centres: Centres) -> TrainingSample:
    """The step at a glyph's centre must name it. The steps beside it may name it or nothing."""
    must, may = np.zeros(len(steps), np.int8), np.zeros(len(steps), np.int8)
    for character, centre in centres:
        glyph = _SAME_GLYPH.get(character, character)
        number = GLYPHS.index(glyph if glyph in GLYPHS else OTHER)
        may[np.abs(np.arange(len(steps)) + 0.5 - centre) < (2.5 if glyph not in GLYPHS[:13] else 1.3)] = number
        if 0 <= centre < len(steps):
            must[int(centre)] = number
    return TrainingSample((steps * 255).astype(np.uint8), must, np.where(must, must, may))


def main(folders: Sequence[Path]) -> None:
    random, families = Random(0), find_families(folders)
    han = [path for files in families for path in files if "CJK" in path.name]
    samples: list[TrainingSample] = []
    for image, centres in rendered_lines(families, han, random):
        ink = ink_of(image)
        if ink is not None and (line := find_line(ink)):
            slip = max(line.height // 12, 1)  # a sign or a speck often moves the line's bounds
            top, bottom = max(line.top + random.choice((0, 0, 0, -slip)), 0), line.bottom
            line = replace(line, top=top, bottom=min(bottom + random.choice((0, 0, 0, slip)), len(ink)))
            strip = strip_of(line, random.uniform(0.9, 1.1), random.randrange(2))
            samples.append(labelled(strip.steps, [(glyph, x * strip.scale + strip.shift) for glyph, x in centres]))
        if len(samples) == LINES:
            break
    save_layers(train(samples, EPOCHS), WEIGHTS_PATH)
    print(f"Wrote {WEIGHTS_PATH}")


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:] or ["/usr/share/fonts"]])
