"""Study folders with made-up predictions, and no recording."""

import numpy as np

from capsight.files import write_json
from capsight.study.record import Record
from capsight.study.scan.columns import row_type

DISEASES = ["bleeding", "ulcer"]


def made_study(folder, video, scores, findings=(), diseases=DISEASES, **record):
    """`scores` is (frames, diseases), with NaN where unreadable, or a number of normal frames.

    `findings` are first, last and key frames, in their order.
    """
    scores = np.zeros((scores, len(diseases))) if isinstance(scores, int) else np.array(scores)
    highest = scores.max(axis=1)
    code = np.where(np.isnan(highest), -2, np.where(highest > 0.5, scores.argmax(axis=1), -1))
    columns = {"code": code, "abnormality": highest, "scores": scores}
    (folder / "scan" / "1").mkdir(parents=True)
    for name, values in columns.items():
        values.astype(row_type(len(diseases), 0)[name].base).tofile(folder / f"scan/1/{name}.bin")
    values = {"kind": "video", "input_fingerprint": video, "finished": True} | record
    values |= {"model_fingerprint": "m", "card": {}, "masks": False, "capture_fps": None}
    values |= {"scan": 1, "columns": list(columns), "frames": len(scores)}
    Record(input=video, diseases=diseases, **values).write(folder)
    keys = "first_frame", "last_frame", "key_frame"
    listed = [dict(zip(keys, f, strict=True), label=diseases[0], score=0.9) for f in findings]
    write_json(folder / "findings.json", {"finished": True, "scan": 1, "findings": listed})
    return folder
