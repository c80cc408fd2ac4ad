#!/usr/bin/env python3
"""Makes fonts/*.ttf.gz from Debian's fonts-dejavu-core, fonts-noto-core and fonts-wqy-microhei.

Usage: pip install fonttools; python3 build.py /usr/share/fonts/truetype
"""

import gzip
import io
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

SIGNS = "0180-036F,0530-058F,10A0-10FF,1E00-1EFF,2000-23FF,2460-27FF,2900-297F,2B00-2BFF"
CJK = "2460-24FF,2E80-9FFF,AC00-D7AF,F900-FAFF,FE30-FE4F,FF00-FFEF"
SHAPED = {
    "Arabic": "0600-06FF,0750-077F,200C-200D",
    "Bengali": "0964-0965,0980-09FF,200C-200D",
    "Devanagari": "0900-097F,200C-200D",
    "Hebrew": "0590-05FF,FB1D-FB4F",
    "Tamil": "0B80-0BFF,200C-200D",
    "Thai": "0E00-0E7F",
}
# The same number as glyphCodes in typeface.go.
GLYPH_CODES = 0xE000


def build(name: str, source: Path, characters: str, shaped: bool) -> None:
    font = TTFont(source, fontNumber=0, recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=["*"] if shaped else [], notdef_outline=True)
    options.name_IDs = ["*"]
    options.drop_tables += ["vhea", "vmtx", "MATH"]
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=subset.parse_unicodes(characters))
    cutter.subset(font)
    if shaped:
        # The PDF library picks glyphs by character only, so each joined form gets a private character.
        for table in font["cmap"].tables:
            table.cmap = table.cmap | {GLYPH_CODES + i: g for i, g in enumerate(font.getGlyphOrder()) if i}
    data = io.BytesIO()
    font.save(data)
    (Path(__file__).parent / "fonts" / f"{name}.ttf.gz").write_bytes(gzip.compress(data.getvalue(), mtime=0))


def main(folder: Path) -> None:
    build("signs", folder / "dejavu/DejaVuSans.ttf", SIGNS, shaped=False)
    build("cjk", folder / "wqy/wqy-microhei.ttc", CJK, shaped=False)
    for script, characters in SHAPED.items():
        build(script.lower(), folder / f"noto/NotoSans{script}-Regular.ttf", characters, shaped=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
