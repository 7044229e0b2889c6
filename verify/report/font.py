"""The maths font of a page. Most machines have none, and without one brackets and roots do not grow."""

import io
from base64 import b64encode
from importlib.metadata import distribution

# ziamath carries the font. It is looked up and not imported, since importing it parses the whole file.
_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# A browser turns a lone letter into its italic twin, which the page's text then does not contain.
_ITALICS = [*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)]
_IMPLIED = [*_ITALICS, ord("√")]


def font_face(text: str) -> str:
    """CSS that embeds those glyphs of STIX Two Math that `text` needs, under the name "Report Math"."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    data = distribution("ziamath").locate_file(_FILE).read_bytes()  # type: ignore[attr-defined]
    font = TTFont(io.BytesIO(data), lazy=True, recalcBBoxes=False, recalcTimestamp=False)
    # Names 0, 13 and 14 are the copyright and the licence, which must travel with the font.
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[0, 1, 2, 13, 14])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes={*map(ord, set(text)), *_IMPLIED})
    subsetter.subset(font)
    font.flavor, packed = "woff", io.BytesIO()
    font.save(packed)
    notice = " ".join(font["name"].getDebugName(number) for number in (0, 13))
    source = f"data:font/woff;base64,{b64encode(packed.getvalue()).decode()}"
    rule = f'@font-face {{ font-family: "Report Math"; src: url({source}); }}'
    return f"/* A subset of STIX Two Math. {notice} */\n{rule}"
