"""Fonts for a text in any script.

Matplotlib's DejaVu Sans has Latin, Cyrillic, Greek, Arabic and Hebrew. The rest, such as Chinese,
Japanese, Korean and the Indic scripts, come from the fonts of the machine.
"""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import typst
from fontTools.ttLib import TTFont

MAIN_FAMILY = "DejaVu Sans"


def available_fonts() -> typst.Fonts:
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return typst.Fonts(include_embedded_fonts=False, font_paths=[folder])


def families_for(text: Iterable[str], fonts: typst.Fonts) -> tuple[list[str], set[str]]:
    """The families that show these characters, and the characters that none of them shows."""
    missing = {character for character in text if _needs_glyph(character)}
    families, tried = [], set()
    for font in sorted(fonts.fonts(), key=_preference):
        # A "Last Resort" font has a box for every character.
        if not missing or font.family in tried or "lastresort" in _plain(font.family):
            continue
        tried.add(font.family)
        glyphs = _glyphs(font)
        if shown := {character for character in missing if ord(character) in glyphs}:
            families.append(font.family)
            missing -= shown
    return families, missing


def _needs_glyph(character: str) -> bool:
    """Joiners, direction marks and variation selectors only steer their neighbors."""
    steers = unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"
    return not steers and character not in "\r\n\t"


def _plain(family: str) -> str:
    return family.lower().replace(" ", "")


def _preference(font: typst.FontInfo) -> tuple[object, ...]:
    name = _plain(font.family)
    regular = (font.style != "normal", abs(font.weight - 400))
    return font.family != MAIN_FAMILY, "mono" in name, "notosans" not in name, *regular, name


def _glyphs(font: typst.FontInfo) -> dict[int, str]:
    with TTFont(font.path, fontNumber=font.index, lazy=True) as file:
        return file.getBestCmap() or {}
