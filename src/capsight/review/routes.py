"""The routes behind the reading page. None of them takes a file's name from the browser,
but for the one that points a study at its recording, which must match the study's fingerprint.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import PIL.Image
from fastapi import APIRouter, Body, Depends, Request, Response
from fastapi.responses import JSONResponse
from PIL import ImageOps
from pydantic import ConfigDict, validate_call

from capsight.errors import InputError
from capsight.frames.drawing import outlined
from capsight.frames.field_of_view import find_views
from capsight.frames.view import Mask
from capsight.reports.finishing import finish, finished_path
from capsight.reports.formats import render
from capsight.review.session import ReadingSession
from capsight.search.matches import find_similar, match_outline
from capsight.study.decisions import ACCEPTED, Decision
from capsight.study.folder import Study
from capsight.study.reading import edits
from capsight.study.reading.journal import Action
from capsight.study.reading.masks import to_png, to_runs
from capsight.study.reading.pictures import to_jpeg
from capsight.study.reading.reading import Change, Reading

TILE_SIDE = 320
JPEG_NOISE = 12  # the level up to which a blanked border is still black
VOTE_LEVELS = (0.25, 0.5, 0.75)  # shares of a disease's LDA models

router = APIRouter()


async def _session(request: Request, scan: str | None = None) -> ReadingSession:
    return request.app.state.sessions.of(scan)


async def _action(request: Request, tab: str = "", since: int = 0, action: str = "") -> Action:
    return Action(action or Action().id, request.app.state.reader, tab, since)


Session = Annotated[ReadingSession, Depends(_session)]
Asking = Annotated[Action, Depends(_action)]


@router.get("/study")
def study(request: Request) -> Response:
    app = request.app.state
    return JSONResponse(app.sessions.fresh().constants() | {"reader": app.named, "home": app.home})


@router.get("/tracks")
def tracks(session: Session) -> Response:
    return Response(session.tracks(), media_type="application/octet-stream")


@router.post("/relink")
def relink(session: Session, path: Annotated[str, Body(embed=True)]) -> None:
    Study.open(session.reading.study.path).relink(Path(path.strip().strip('"')).expanduser())


@router.get("/report.{suffix}")
def report(session: Session, suffix: str, details: bool = False) -> Response:
    _refuse_replaced(session)
    return _download(render(session.reading, f".{suffix}", details), f"report.{suffix}")


@router.get("/finished/{version}")
def finished(session: Session, version: int) -> Response:
    path = finished_path(session.reading.study.path, version)
    return _download(path.read_bytes(), path.name)


def _download(content: bytes, name: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")


@router.get("/frames/{frame}")
def picture(session: Session, frame: int) -> Response:
    image = session.reading.pictures.frame(session.reading.frame(frame))
    return Response(to_jpeg(image), media_type="image/jpeg")


@router.get("/frames/{frame}/tile")
def tile(session: Session, frame: int, finding: str | None = None) -> Response:
    """The gut alone, small, with a finding's outline if one is named."""
    picture = PIL.Image.fromarray(session.reading.pictures.blanked(session.reading.frame(frame)))
    box = picture.point(lambda level: level * (level > JPEG_NOISE)).getbbox()
    small = ImageOps.contain(
        picture.crop(box), (TILE_SIDE, TILE_SIDE), PIL.Image.Resampling.BILINEAR
    )
    image = np.asarray(small)
    if found := finding and session.reading.outline(session.finding(finding), frame):
        mask = PIL.Image.fromarray(found.mask).crop(box).resize(small.size)
        image = outlined(image, np.asarray(mask))
    return Response(to_jpeg(image), media_type="image/jpeg")


@router.get("/frames/{frame}/outline")
def outline(session: Session, frame: int, finding: str) -> dict[str, Any]:
    found = session.reading.outline(session.finding(finding), session.reading.frame(frame))
    return {"masks": [to_runs(found.mask)], "by": found.author} if found else {"masks": []}


@router.get("/frames/{frame}/votes")
def votes(session: Session, frame: int, disease: str) -> dict[str, Any]:
    pictures = session.reading.pictures
    model = pictures.model()
    kernel = getattr(model and model.detector, "kernel", None)
    if kernel is None or disease not in kernel.bank.diseases:
        raise InputError(f"The model has no color regions for {disease}.")
    image = pictures.frame(session.reading.frame(frame))
    shares = np.max([kernel.votes(image, view, disease) for view in find_views(image)], axis=0)
    return {"masks": [to_runs(shares >= level) for level in VOTE_LEVELS]}


@router.get("/frames/{target}/match")
def match(session: Session, target: int, finding: str, frame: int) -> dict[str, Any]:
    example = _example(session.reading, session.finding(finding), frame)
    mask = match_outline(session.reading.study, frame, example, target)
    return {"masks": [to_runs(mask)], "by": "search"}


@router.post("/similar")
def similar(
    session: Session,
    finding: Annotated[str, Body(embed=True)],
    frame: Annotated[int, Body(embed=True)],
    right: Annotated[list[int], Body(embed=True)],
    wrong: Annotated[list[int], Body(embed=True)],
) -> list[dict[str, Any]]:
    example = _example(session.reading, session.finding(finding), session.reading.frame(frame))
    return list(map(vars, find_similar(session.reading.study, frame, example, right, wrong)))


def accept_match(
    change: Change, finding: str, like: str, frame: int, run: tuple[int, int, int]
) -> None:
    """A search's result becomes a finding of its own, with the outline that the search showed."""
    original, reading = change.finding(like), change.reading
    first, last, key = map(change.reading.frame, run)
    mask = match_outline(reading.study, frame, _example(reading, original, frame), key)
    found = Decision(finding, ACCEPTED, original.label, first, last, key, seen=(key,))
    change.put(found, f"Accepted {found.label} at frame {key:,}")
    change.journal.add_shown(finding, key, "search", to_png(mask))


CHECKED = validate_call(config=ConfigDict(arbitrary_types_allowed=True, str_max_length=100_000))
EDITS: dict[str, Callable[..., None]] = {
    edit.__name__: CHECKED(edit) for edit in (*edits.EDITS, accept_match, finish)
}


@router.get("/reading")
def reading(session: Session, asking: Asking, revision: int | None = None) -> Response:
    return JSONResponse(session.state(asking, revision))


@router.post("/viewed")
def viewed(session: Session, frames: list[int]) -> None:
    session.reading.add_viewed(map(session.reading.frame, frames))


@router.post("/edits/{name}")
def edit(session: Session, asking: Asking, name: str, arguments: dict[str, Any]) -> Response:
    """Answers with the reading as it is on disk once the edit is committed."""
    if name not in EDITS:
        raise InputError(f"There is no edit called {name}.")
    if name == finish.__name__:
        _refuse_replaced(session)
    with session.reading.changing(asking) as change:
        if change.journal.is_new_action():
            EDITS[name](change, **arguments)
    return JSONResponse(session.state(asking))


def _refuse_replaced(session: ReadingSession) -> None:
    if session.news()["replaced"]:
        raise InputError("The study was scanned again. Show the new scan, and then ask again.")


def _example(reading: Reading, finding: Decision, frame: int) -> Mask:
    if not (found := reading.outline(finding, frame)):
        raise InputError("This frame has no outline to search with. Press B and paint one.")
    return found.mask
