"""The pieces of a self-contained HTML report. Every piece escapes the text that it is given."""

import base64
import io
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import PIL.Image
from markupsafe import Markup
from matplotlib.figure import Figure

from capsight.evaluation.wording import cell
from capsight.files import replacing
from capsight.frames.view import Image

THUMBNAIL = 224  # pixels
PAGE = Markup("""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
 max-width: 66rem; margin: 2rem auto; padding: 0 1rem }}
h2 {{ margin-top: 2.2rem; border-bottom: 1px solid #d5dae1 }}
p {{ max-width: 50rem }}
.note {{ background: #fff6dd; border-left: 4px solid #d99a00; padding: .5rem .8rem }}
.table {{ overflow-x: auto; margin: 1rem 0 }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: .25rem .7rem; border-bottom: 1px solid #e3e7ec; text-align: left }}
th {{ vertical-align: bottom; border-bottom-color: #1c2430 }}
.number {{ text-align: right }}
figure {{ display: inline-block; vertical-align: top; margin: .5rem 1rem .5rem 0 }}
img {{ max-width: 100% }}
figcaption {{ width: 0; min-width: 100%; overflow-wrap: anywhere; white-space: pre-line }}
figcaption, footer {{ font-size: 13px; color: #4b5665 }}
.gallery figure, .gallery img {{ width: 190px }}
footer {{ margin-top: 3rem }}
</style>
<main><h1>{title}</h1>
{body}</main>
<footer>Made by capsight. Research software, not a medical device.</footer></html>
""")


def write_page(path: Path, title: str, pieces: Iterable[Markup]) -> None:
    page = PAGE.format(title=title, body=Markup("\n").join(pieces))
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def heading(text: str, level: int = 2) -> Markup:
    return Markup("<h{0}>{1}</h{0}>").format(level, text)


def paragraph(text: str) -> Markup:
    return Markup("<p>{}</p>").format(text)


def note(text: str) -> Markup:
    """A paragraph that must not be missed."""
    return Markup('<p class="note">{}</p>').format(text)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Markup:
    body = [list(row) for row in rows]
    numeric = [any(isinstance(row[i], int | float) for row in body) for i in range(len(header))]

    def line(tag: str, values: Sequence[Any]) -> Markup:
        cells = (
            Markup('<{0} class="{1}">{2}</{0}>').format(tag, "number" * number, cell(value))
            for value, number in zip(values, numeric, strict=True)
        )
        return Markup("<tr>{}</tr>\n").format(Markup().join(cells))

    lines = Markup().join([line("th", header), *(line("td", row) for row in body)])
    return Markup('<div class="table"><table>{}</table></div>').format(lines)


def plot(figure: Figure, caption: str) -> Markup:
    """A plot as SVG, whose text the browser draws in any script. Neighbors share a line."""
    buffer = io.BytesIO()
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "capsight"})
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return _figure("image/svg+xml", buffer.getvalue(), caption)


def gallery(pictures: Iterable[tuple[Image, str]]) -> Markup:
    """Thumbnails with their captions."""
    figures = []
    for image, caption in pictures:
        picture, buffer = PIL.Image.fromarray(image), io.BytesIO()
        picture.thumbnail((THUMBNAIL, THUMBNAIL))
        picture.save(buffer, "JPEG", quality=88)
        figures.append(_figure("image/jpeg", buffer.getvalue(), caption))
    return Markup('<div class="gallery">{}</div>').format(Markup().join(figures))


def _figure(kind: str, content: bytes, caption: str) -> Markup:
    return Markup(
        '<figure><img alt="{2}" src="data:{0};base64,{1}"><figcaption>{2}</figcaption></figure>'
    ).format(kind, base64.b64encode(content).decode("ascii"), caption)
