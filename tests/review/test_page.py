"""The page in Chromium, driven as a reader drives it, against the real command."""

import re
from pathlib import Path

import numpy as np
import pypdf
from playwright.sync_api import expect

from benchmarks.browser import reviewing
from benchmarks.studies import rearrange
from capsight.files import write_csv
from capsight.study.decisions import read_decisions, read_outlines
from capsight.study.scanning import scan
from tests.known_study import BLEED, COUNT, NOTE, SIZE, SPECK, ULCER, findings_of, frame_of, trained
from tests.review.driving import at, drag, go, open_at, picture_of, saved

RECORD = """() => {
  window.shown = [];
  new MutationObserver(() => shown.push(Number(stage.dataset.frame)))
    .observe(stage, { attributeFilter: ["data-frame"] });
}"""


def test_a_whole_reading_from_opening_to_pdf(page, study):
    found = findings_of(study)
    assert sorted((f.first_frame, f.last_frame) for f in found) == [(20, 24), (50, 53), (70, 70)]
    page.keyboard.press("Escape")
    expect(page.locator("#rows li")).to_have_count(3)
    for finding in found:
        at(page, finding.key_frame)
        expect(page.locator("#legend")).to_have_text("The model’s outline")
        if finding.holds(BLEED):
            saved(page, "a2tblood\n", "Term for bleeding")
            saved(page, f"n{NOTE}\n", "Note on bleeding")
        elif finding.holds(ULCER):
            saved(page, "lErosion\n", "Relabeled as erosion")
        else:
            saved(page, "r", "Rejected bleeding")
        page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("3 of 3 reviewed")

    go(page, 60)
    saved(page, "mangiectasia\n", "Added angiectasia at frame 60")
    page.keyboard.press("b")
    expect(page.locator("#legend")).to_contain_text("Brush")
    drag(page, [(40, 30), (80, 30), (80, 60), (40, 60), (40, 30), (70, 30)])
    page.keyboard.press("Escape")
    expect(page.locator("#legend")).to_have_text("Your outline")
    go(page, 62)
    saved(page, "]0", "Grade for angiectasia")
    saved(page, "1", "Grade for angiectasia")
    page.keyboard.press("u")
    expect(page.locator("[data-command=P0]")).to_have_attribute("aria-pressed", "true")
    for frame, key in ((2, "g"), (12, "d"), (76, "c")):
        go(page, frame)
        page.keyboard.press(key)
    expect(page.locator("#transits")).to_contain_text("about 0:00:32 (64 frames)")

    bleed, erosion, added, speck = read_decisions(study.path)
    assert (bleed.status, bleed.grade, bleed.term, bleed.note) == ("accepted", "P2", "Blood", NOTE)
    assert (erosion.label, erosion.model_label, speck.status) == ("erosion", "ulcer", "rejected")
    assert (added.first_frame, added.last_frame, added.grade, added.proposal) == (
        60,
        62,
        "P0",
        None,
    )
    rows, columns = np.nonzero(mask := read_outlines(study.path, added)[60])
    assert mask[30:60, 40:80].all()
    assert np.allclose(
        [columns.min(), columns.max(), rows.min(), rows.max()], [37, 82, 27, 62], atol=1
    )

    page.reload()
    page.wait_for_selector("body.ready")
    open_at(page, study, BLEED)
    expect(page.locator("#note")).to_have_value(NOTE)
    assert page.evaluate("window.ran") is None
    page.keyboard.press("p")
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").press("Enter")
    text = " ".join(sheet.extract_text() for sheet in pypdf.PdfReader(download.value.path()).pages)
    for words in ("1. Bleeding", "2. Erosion", "3. Angiectasia", "P2, high", "язва", "0:00:32"):
        assert words in text
    assert "not reviewed" not in text


def test_moving_through_the_study(page, study):
    # Each frame is the recording's, and the outline is where the lesion is.
    open_at(page, study, SPECK)
    image, lesion = frame_of(70)
    pixels = page.evaluate(f"[...picture.getContext('2d').getImageData(0, 0, {SIZE}, {SIZE}).data]")
    assert np.abs(np.reshape(pixels, (SIZE, SIZE, 4))[..., :3] - image).mean() < 3
    expect(page.locator("#outline")).to_have_attribute("d", re.compile("^M"))
    rows, columns = np.nonzero(lesion)
    box = page.evaluate(
        "(({x, y, width, height}) => [x + width / 2, y + height / 2])(outline.getBBox())"
    )
    assert np.allclose(box, [columns.mean(), rows.mean()], atol=5)
    page.keyboard.press("o")
    expect(page.locator("#outline")).to_have_attribute("d", "")
    plain = picture_of(page.locator("#stage"))
    page.keyboard.press("v")
    expect(page.locator("#legend")).to_contain_text("bleeding color models")
    middle = np.s_[:, plain.shape[1] // 4 :, 2]
    assert (picture_of(page.locator("#stage")) - plain)[middle].max() > 100
    page.keyboard.type("vo")

    page.keyboard.press("Home")
    page.keyboard.press("s")
    at(page, 40)
    expect(page.locator("#verdict")).to_contain_text("Unreadable")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#verdict")).to_contain_text("no bleeding or ulcer")

    # Playback shows every frame, in either direction.
    go(page, 9)
    page.evaluate(RECORD)
    page.keyboard.type("++++")
    page.keyboard.press("Shift+Space")
    at(page, 0)
    expect(page.locator("#play-word")).to_have_text("Play")
    page.keyboard.press("Space")
    at(page, COUNT - 1)
    assert page.evaluate("shown") == [*range(8, -1, -1), *range(1, COUNT)]

    # A quick read is the findings and two frames on each side, as the control says.
    expect(page.locator("#workload")).to_contain_text("22 of 80 frames")
    page.evaluate("shown.length = 0")
    page.keyboard.press("q")
    expect(page.locator("#toast")).to_contain_text("over")
    assert page.evaluate("shown") == [*range(18, 27), *range(48, 56), *range(68, 73)]
    page.keyboard.type("yy")
    expect(page.locator("#rows li")).to_have_text([re.compile("Ulcer")])
    expect(page.locator("#workload")).to_contain_text("8 of 80 frames")

    page.keyboard.press("?")
    expect(page.locator("#keys")).to_contain_text("Quick read")
    page.keyboard.press("a")  # A dialog keeps the keys.
    page.keyboard.press("Escape")
    page.keyboard.press("i")
    expect(page.locator("#model-notes")).to_contain_text("Angiectasia")
    assert read_decisions(study.path) == []


def test_one_frame_among_50000_shows_and_the_timeline_zooms_to_it(open_page, study):
    rearrange(study, [0] * 12_500 + [SPECK] + [0] * 24_999 + [SPECK] + [0] * 12_499)
    faint = np.memmap(study.scan_folder / "abnormality.bin", float, "r+")
    faint[37_500] = 0.6
    del faint
    with reviewing(study.path) as (address, _):
        page = open_page(address)
        expect(page.locator("#banners")).to_contain_text("incomplete")
        page.keyboard.press("Home")
        area = page.locator("#track-area").bounding_box()
        shot = picture_of(page.locator("#track-area"))

        def row_of(lane):
            box = page.locator("#track-names").get_by_text(lane).bounding_box()
            return box["y"] + box["height"] / 2

        for lane in ("Findings", "Bleeding"):
            marked = np.flatnonzero(shot[int(row_of(lane) - area["y"]), 5:].max(axis=1) > 120) + 5
            assert set(np.round(marked / area["width"], 2)) == {0.25, 0.75}

        page.mouse.click(area["x"] + 0.75 * area["width"] + 3, row_of("Findings"))
        at(page, 37_500)
        page.keyboard.type("z" * 9)
        cell = page.locator("#playhead").bounding_box()
        page.mouse.click(cell["x"] + 1.5 * cell["width"], row_of("Color"))
        at(page, 37_501)

        page.keyboard.type("," * 9)
        expect(page.locator("#workload")).to_contain_text("Score 0.65 and up: 5 of 50,000 frames")
        expect(page.locator("#workload")).to_contain_text("Hides 1 not reviewed")


def test_decisions_outlast_two_tabs_a_kill_a_rescan_and_a_move(open_page, study, base):
    recording = Path(study.record.input)
    with reviewing(study.path) as (address, server):
        one, two = open_page(address), open_page(address)
        open_at(one, study, BLEED)
        open_at(two, study, BLEED)
        two.keyboard.type("nfrom the second")
        saved(one, "anfrom the first\n", "Note on bleeding")
        two.keyboard.press("Enter")
        expect(two.locator("#status")).to_contain_text("Accepted")
        expect(one.locator("#note")).to_have_value("from the first\nfrom the second")
        open_at(one, study, ULCER)
        saved(one, "a", "Accepted ulcer")
        server.kill()
        server.wait()
        one.keyboard.press("r")
        expect(one.locator("#trouble")).to_contain_text("Not saved")
        expect(one.locator("#status")).to_contain_text("Accepted")
        one.close()
        two.close()

    scan(recording, study.path, trained(base, ("bleeding",)), rescan=True)
    moved = recording.rename(recording.with_name("elsewhere.mp4"))
    with reviewing(study.path) as (address, _):
        page = open_page(address)
        page.keyboard.press("Escape")
        ulcer = page.locator("#rows li", has_text="Ulcer")
        expect(page.locator("#rows li", has_text="Accepted")).to_have_count(2)
        expect(ulcer.locator("img")).to_have_js_property("naturalWidth", 320)
        ulcer.click()
        expect(page.locator("#origin")).to_contain_text("Model: ulcer")
        expect(page.locator("#picture")).to_be_visible()
        go(page, 5)
        expect(page.locator("#no-picture")).to_contain_text("Without the recording")
        page.get_by_label("Where is the recording now?").fill(str(moved))
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.wait_for_selector("body.ready")
        expect(page.locator("#relink")).to_be_hidden()
        go(page, 5)
        expect(page.locator("#picture")).to_be_visible()


def test_more_like_this_finds_the_other_bleed(page, study):
    go(page, 5)
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text("no outline to search with")
    open_at(page, study, BLEED)
    page.keyboard.press("f")
    at(page, 70)
    expect(page.locator("#legend")).to_have_text("The search’s outline")
    saved(page, "a", "Accepted bleeding at frame 70")
    expect(page.locator("#rows li").first).to_contain_text("Right")
    page.keyboard.press("u")
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    expect(page.locator("#status")).to_contain_text("Not marked")
    page.keyboard.press("r")
    expect(page.locator("#rows li").last).to_contain_text("Wrong")
    page.keyboard.press("Escape")
    at(page, 22)
    assert read_decisions(study.path) == []


def test_a_held_key_decides_once_and_a_cyrillic_keyboard_works(page, study):
    open_at(page, study, BLEED)
    page.keyboard.down("2")
    page.keyboard.down("2")  # A second press would clear the grade.
    page.keyboard.up("2")
    page.dispatch_event("body", "keydown", {"key": "ф", "code": "KeyA"})
    saved(page, "", "Accepted bleeding")
    assert [decision.grade for decision in read_decisions(study.path)] == ["P2"]


def test_nothing_overflows_on_a_small_or_a_4k_screen(page):
    overflowing = """() => [document.documentElement, ...document.querySelectorAll("aside, header")]
      .filter((e) => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1).length"""
    page.keyboard.press("Escape")
    for width, height in ((1366, 768), (3840, 2160)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(overflowing) == 0
        assert page.locator("#stage").bounding_box()["height"] > 0.6 * height
    page.set_viewport_size({"width": 768, "height": 1024})
    stage = page.locator("#stage").bounding_box()
    assert min(stage["width"], stage["height"]) > 360
    assert page.evaluate("document.documentElement.scrollWidth") == 768


def test_many_diseases_leave_room_for_the_frame_and_every_score_shows(open_page, study, tmp_path):
    names = [f"kind {first}{second}" for first in "abcde" for second in "abcdefgh"]
    rows = [[n, *(0.9 - k / 100 if n == 2 * k else 0 for k in range(40))] for n in range(COUNT)]
    write_csv(tmp_path / "scores.csv", ["frame", *(f"score_{name}" for name in names)], rows)
    many = scan(study.record.input, tmp_path / "many", scores=tmp_path / "scores.csv")
    with reviewing(many.path) as (address, _):
        page = open_page(address)
        page.keyboard.press("End")
        lanes = page.locator("#track-names")
        expect(lanes.get_by_text("Not read")).to_be_in_viewport(ratio=1)
        assert lanes.bounding_box()["height"] < page.viewport_size["height"] / 3
        expect(page.locator("#verdict")).to_contain_text("none of its 40 diseases")
        area, others = page.locator("#track-area").bounding_box(), lanes.get_by_text("34 others")
        bottom = sum(others.bounding_box()[side] for side in ("y", "height")) - area["y"]
        row = picture_of(page.locator("#track-area"))[int(bottom) - 3].max(axis=1)
        marked = [n for n in range(COUNT - 2) if row[int((n + 0.5) / COUNT * len(row))] > 120]
        assert marked == list(range(12, COUNT - 2, 2))
        expect(lanes).not_to_contain_text("Kind dh")
        page.locator("#diseases").get_by_text("Kind dh").click()
        expect(lanes).to_contain_text("Kind dh")
