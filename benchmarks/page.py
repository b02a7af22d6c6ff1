"""The reading page on a 50,000-frame study, in headless Chromium without a GPU.

The video is whole: 576 px H.264. To save minutes, only its first 1,000 frames are scanned, and
their predictions repeat, as its scenes do. A time runs from the key or click to the first screen
refresh after the frame was drawn.
"""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.browser import chromium, reviewing
from benchmarks.inputs import benchmark_video, check_values
from benchmarks.measure import Row
from benchmarks.studies import rearrange
from capsight.frames.sources import open_source
from capsight.study.decisions import Decision, save_decision
from capsight.study.folder import FINDINGS_FILE, Study
from capsight.study.scan.columns import column_path
from capsight.study.scan.results import write_results
from capsight.study.scanning import scan

SCANNED = 1000
KEY_REPEAT_MS = 33  # a held key
READING_MS = 200  # between jumps
WATCH = """
window.shown = [];
for (const kind of ["keydown", "pointerdown"])
  addEventListener(kind, (event) => (window.asked = event.timeStamp), true);
new MutationObserver(([{ target }]) => {
  const frame = Number(target.dataset.frame);
  requestAnimationFrame(() => {
    shown.push({ frame, at: performance.now(), wait: performance.now() - window.asked });
    window.onshown?.();
  });
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });
"""
SHOWN = """(n) => new Promise((done) => {
  (window.onshown = () => shown.length > n && done(shown[n]))();
})"""
# From now until every picture of the overview is painted, after a key if one is given.
OVERVIEW = """(key) => new Promise((done) => {
  const start = key ? performance.now() : 0;
  if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  (function check() {
    requestAnimationFrame(() => {
      const tiles = [...document.querySelectorAll("#tiles [data-finding]:not([hidden])")];
      const painted = tiles.length && tiles.every((tile) => tile.dataset.picture === "painted");
      painted ? done(performance.now() - start) : check();
    });
  })();
})"""
LOOKING_MS = 2000  # at a page of the overview


def run(work: Path, quick: bool) -> list[Row]:
    study = long_study(work, SCANNED if quick else 50_000)
    tries, seconds, listed = (10, 1, 20) if quick else (100, 6, 500)
    with chromium() as browser:
        listing_s = _worklist(browser, work, listed)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(WATCH)
        start = time.perf_counter()
        with reviewing(study.path) as (address, _):
            launch_s = time.perf_counter() - start
            page.goto(address, wait_until="commit")
            usable_ms = page.evaluate(OVERVIEW)
            pages = {pause: _pages(page, pause, 3 if quick else 10) for pause in (LOOKING_MS, 0)}
            page.keyboard.press("Escape")
            page.wait_for_selector("#stage[data-frame]")
            jumps = _waits(page, _jumper(page), tries, READING_MS)
            _go(page, study.record.frames // 2)
            on = _waits(page, lambda: page.keyboard.press("ArrowRight"), 2 * tries, KEY_REPEAT_MS)
            _go(page, study.record.frames // 3)
            back = _waits(page, lambda: page.keyboard.press("ArrowLeft"), 2 * tries, KEY_REPEAT_MS)
            for _ in range(3):
                page.keyboard.press("+")
            rates = [_playback(page, key, seconds) for key in ("Space", "Shift+Space")]
            page.keyboard.press("+")
            fastest = _playback(page, "Space", seconds)
    return [
        Row(f"from opening a worklist of {listed} to its rows", listing_s, "s", "<= 1"),
        Row("frames in the study", study.record.frames, "frames"),
        Row("findings in its list", len(study.findings()), "findings"),
        Row("from the command to its address", launch_s, "s"),
        Row("from opening the page to 24 outlined pictures", usable_ms / 1000, "s", "<= 1.5"),
        Row(
            "the next 24, after 2 s on a page: the slowest",
            max(pages[LOOKING_MS]) / 1000,
            "s",
            "<= 0.3",
        ),
        Row(
            "the next 24, turning without a pause: the slowest", max(pages[0]) / 1000, "s", "<= 0.3"
        ),
        Row("step on, 95th percentile", np.percentile(on, 95), "ms", "<= 30"),
        Row("step back, 95th percentile", np.percentile(back, 95), "ms", "<= 30"),
        Row("jump anywhere, 95th percentile", np.percentile(jumps, 95), "ms", "<= 150"),
        Row("playback set to 30", rates[0], "frames/s", "30"),
        Row("playback set to 30, in reverse", rates[1], "frames/s"),
        Row("playback set to 60", fastest, "frames/s"),
    ]


def long_study(work: Path, count: int) -> Study:
    folder, video = work / "page-study", benchmark_video(work, count)
    shutil.rmtree(folder, ignore_errors=True)
    study = scan(benchmark_video(work, SCANNED), folder)
    findings = study.findings()
    rearrange(study, np.arange(count) % SCANNED, finished=True)
    check_values(video).tofile(column_path(study.scan_folder, "check"))
    (folder / FINDINGS_FILE).unlink()
    for finding in findings:
        for again in range(finding.key_frame + SCANNED, count, SCANNED):
            shutil.copy(study.picture_path(finding.key_frame), study.picture_path(again))
    with open_source(video) as source:
        study.update(input=str(video.resolve()), input_fingerprint=source.fingerprint())
        write_results(study, source, study.model(), None)
    return study


def _worklist(browser: Browser, work: Path, count: int) -> float:
    """Copies of a short study with a decision, none of which the server has read before."""
    folder = work / "worklist"
    shutil.rmtree(folder, ignore_errors=True)
    first = scan(benchmark_video(work, 20), folder / "0").path
    save_decision(first, Decision("a", "accepted", "ulcer", 1, 1, 1))
    for number in range(1, count):
        shutil.copytree(first, folder / str(number), copy_function=os.link)
    with reviewing(folder) as (address, _), browser.new_page() as page:
        page.goto(address)
        page.wait_for_selector(f"body.ready #rows tr:nth-child({count})")
        return page.evaluate("performance.now()") / 1000


def _pages(page: Page, pause_ms: int, count: int) -> list[float]:
    waits = []
    for _ in range(count):
        page.wait_for_timeout(pause_ms)
        waits.append(page.evaluate(OVERVIEW, "PageDown"))
    return waits


def _jumper(page: Page) -> Callable[[], None]:
    """Clicks on the timeline's ruler, each at another place."""
    area = page.locator("#track-area").bounding_box()
    columns = iter(np.random.default_rng(0).permutation(np.arange(3, int(area["width"]), 3)))
    return lambda: page.mouse.click(area["x"] + int(next(columns)), area["y"] + 5)


def _go(page: Page, frame: int) -> None:
    page.keyboard.type(f"j{frame}\n")
    page.wait_for_selector(f"#stage[data-frame='{frame}']")
    page.wait_for_timeout(READING_MS)


def _waits(page: Page, act: Callable[[], None], count: int, pause_ms: int) -> list[float]:
    waits = []
    page.evaluate("shown.length = 0")
    for done in range(count):
        act()
        waits.append(page.evaluate(SHOWN, done)["wait"])
        page.wait_for_timeout(pause_ms)
    return waits


def _playback(page: Page, key: str, seconds: int) -> float:
    page.evaluate("shown.length = 0")
    page.keyboard.press(key)
    page.wait_for_timeout(1000 * seconds)
    page.keyboard.press("Space")
    page.wait_for_timeout(READING_MS)
    frames, times = np.transpose(page.evaluate("shown.map(({ frame, at }) => [frame, at])"))
    if (np.abs(np.diff(frames)) != 1).any():
        raise RuntimeError("Playback skipped a frame.")
    return 1000 * (len(frames) - 1) / (times[-1] - times[0])
