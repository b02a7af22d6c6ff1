"""A built wheel, installed away from the checkout with only its own dependencies."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from capsight.cli import COMMANDS

ROOT = Path(__file__).parents[1]


def run(*call, **options):
    result = subprocess.run(list(map(str, call)), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder, uv = tmp_path_factory.mktemp("installed"), (sys.executable, "-m", "uv")
    run(*uv, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    run(*uv, "venv", "--python", sys.executable, folder / "venv")
    run(*uv, "pip", "install", "--python", folder / "venv", *folder.glob("*.whl"))
    return folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "capsight"


def test_the_demo_finds_its_lesions_and_reports_them_without_pytorch(installed, tmp_path):
    assert "torch: not installed" in run(installed, "info")
    assert "synthetic" in run(installed, "demo", "--out", tmp_path, cwd=tmp_path)
    study = tmp_path / "synthetic-study"
    findings = json.loads((study / "findings.json").read_text())["findings"]
    likely = {(f["label"], f["first_frame"], f["last_frame"]) for f in findings if f["score"] > 0.5}
    assert {("bleeding", 70, 81), ("bleeding", 170, 170)} <= likely
    run(installed, "report", study, "--out", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_it_scans_the_real_clip(installed, data, tmp_path):
    clip = data / "video" / "capsule-clip.mp4"
    assert "Frames: 249" in run(installed, "scan", clip, "--out", tmp_path, cwd=tmp_path)


def test_a_missing_extra_is_named(installed, drawn_dataset, tmp_path):
    for extra, call in (
        ("train", ["train", drawn_dataset, "--method", "network"]),
        ("cluster", ["batch", drawn_dataset.parent, "--scheduler", "tcp://127.0.0.1:1"]),
    ):
        call = [installed, *call, "--out", tmp_path / extra]
        result = subprocess.run(call, capture_output=True, encoding="utf-8")
        assert (result.returncode, f"[{extra}]" in result.stderr) == (2, True), result.stderr


def test_it_runs_where_nothing_can_be_cached(tmp_path, draw_frames, command):
    # Numba is left only a cache folder that cannot be made, as on a read-only disk with no home.
    nowhere = str(Path(__file__) / "not-a-folder")
    places = dict.fromkeys(("HOME", "USERPROFILE", "XDG_CACHE_HOME"), nowhere)
    environment = os.environ | places | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserWideCacheLocator"}
    frames = draw_frames(tmp_path / "frames", ["normal", "bleeding"])
    result = command("scan", frames, "--out", tmp_path / "study", env=environment)
    assert "Frames: 2" in result.stdout


def test_help_lists_every_command_and_loads_no_heavy_library():
    call = [sys.executable, "-X", "importtime", "-m", "capsight", "--help"]
    result = subprocess.run(call, capture_output=True, encoding="utf-8")
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    assert "typer" in result.stderr
    assert "numpy" not in result.stderr
