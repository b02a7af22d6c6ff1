import pytest

from capsight.errors import InputError

FRAMES = "video,frame,label"


def spans(results):
    return [(row["first_frame"], row["last_frame"], row["label"]) for row in results.lesions]


def test_a_range_is_a_lesion_and_the_rest_is_normal(made, scored):
    made("a.mp4", 100)
    results = scored(
        "a,10,19,ulcer\na,20,24,Ulcer\na,10,19,ulcer\na,22,29,bleeding\na,90,99,unknown"
    )
    assert spans(results) == [(10, 19, "ulcer"), (20, 24, "ulcer"), (22, 29, "bleeding")]
    sizes = {row["class"]: row["n"] for row in results.classes}
    assert (results.metrics["n"], sizes) == (90, {"bleeding": 8, "normal": 70, "ulcer": 15})
    assert results.frames["truth"][22] == "bleeding; ulcer"


def test_a_range_with_two_labels_is_one_lesion_of_both_classes(made, scored):
    made("a.mp4", 100)
    lesions = scored("a,1,2,Ulcer; bleeding").metrics["lesions"]
    assert (lesions["n"], list(lesions["per_class"])) == (1, ["bleeding", "ulcer"])


def test_a_run_of_single_frames_is_a_lesion_and_the_rest_is_unknown(made, scored):
    made("a.mp4", 100, [(50, 50, 50), (7, 8, 7), (7, 7, 7)])
    results = scored("a,3,ulcer\na,1,ulcer\na,2,ulcer\na,5,ulcer\na,7,normal", FRAMES)
    assert spans(results) == [(1, 3, "ulcer"), (5, 5, "ulcer")]
    assert results.frames["frame"].tolist() == [1, 2, 3, 5, 7]
    assert results.metrics["lesions"]["false_findings_per_study"] == 1
    assert "nothing of 95 of the 100 frames" in results.metrics["notes"][0]


def test_rows_of_one_video_that_share_a_name_are_one_lesion(made, scored):
    made("a.mp4", 100, [(40, 40, 40), (20, 20, 20)])
    made("b.mp4", 100)
    rows = "a,1,2,ulcer,1\na,40,41,ulcer,1.0\na,50,51,ulcer,\nb,1,2,ulcer,1"
    results = scored(rows, "video,first_frame,last_frame,label,lesion")
    assert [row["rank"] for row in results.lesions] == [1, None, None]
    assert results.studies[0]["false_findings"] == 1


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Video;First frame;Last frame;Class", "CASE.1.v2;1000,0;1e+03;Ulcer "),
        (
            "video,start_frame,end_frame,label,file",
            r'D:\Export\case.1.v2.MP4,"1,000",1 000,ulcer,x',
        ),
        ("path,video,frame,label", "1000.png,Case.1.v2.mp4,1000.0,ulcer"),
    ],
)
def test_tables_are_read_as_people_save_them(made, scored, header, row):
    made("/data/Case.1.v2.mp4", 2000)
    made(r"C:\data\Case.1.mp4", 10)
    assert spans(scored(row, header)) == [(1000, 1000, "ulcer")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,9,5,ulcer", "row 2: first_frame 9 is after last_frame 5"),
        ("a,-1,5,ulcer", "row 2: first_frame is `-1`"),
        ("a,1,5.5,ulcer\na,00:01,2,ulcer\na,1,1.000,ulcer", "3 faults"),
        ("a,1,2,ulcer\na,95,100,ulcer", "row 3: frame 100 is past the end of a, whose last is 99"),
        ("a,1,999999999999,ulcer", "past the end"),
        ("a,1,,ulcer", "row 2: give both"),
        ("a,,,ulcer", "row 2: give both"),
        ("a,1,2,", "row 2: the label is missing"),
        ("a,1,2,ulcer\tsmall", "row 2: the label .* holds a control character"),
        (",1,2,ulcer", "row 2: the video is empty"),
        ("a,5,9,ulcer\na,0,5,normal", "row 3: frame 5 of a is normal, but ulcer in row 2"),
        ("a,,,normal\nA.mp4,5,9,ulcer", "row 2: frame 5 of a is normal, but ulcer in row 3"),
        ("b,1,2,ulcer", "is the truth for b, but the studies are of a.mp4"),
        ("a.avi,1,2,ulcer", "is the truth for a.avi"),
        ("x/a,1,2,ulcer\ny/a,3,4,ulcer", "may be any of x/a, y/a"),
        ("a,0,99,unknown", "says nothing of any frame"),
    ],
)
def test_a_truth_that_could_be_misread_is_refused(made, scored, rows, cause):
    made("/data/a.mp4", 100)
    with pytest.raises(InputError, match=cause):
        scored(rows)


def test_a_video_has_one_patient(made, scored):
    made("a.mp4", 100)
    with pytest.raises(InputError, match="row 4: a is of patient P1 already"):
        scored("a,1,ulcer,P1\na,2,ulcer,p1\na,3,ulcer,P2", f"{FRAMES},patient")


@pytest.mark.parametrize("header", ["name,start,end,label", "path,first,last,label"])
def test_a_table_that_names_no_video_is_told_the_columns(made, scored, header):
    made("a.mp4", 100)
    with pytest.raises(InputError, match="needs the columns `video`"):
        scored("a.mp4,1,2,ulcer", header)


def test_recordings_of_one_name_are_told_apart_by_their_folders(made, scored):
    made("/data/p1/video.mp4", 100)
    made("/data/p2/video.mp4", 100)
    with pytest.raises(InputError, match=r"`video` may be the recording of .*0 or of .*1"):
        scored("video,1,2,ulcer")
    results = scored("E:\\P2\\video,1,2,ulcer\np1/video.mp4,,,normal")
    assert [row["lesions"] for row in results.studies] == [0, 1]


def test_another_patients_video_of_that_name_lends_no_lesions(made, scored):
    made("/data/p1/video.mp4", 100)
    metrics = scored("p1/video,1,2,ulcer\np2/video,5,6,ulcer").metrics
    assert metrics["lesions"]["n"] == 1 and "No study of p2/video" in metrics["notes"][0]


def test_a_study_that_the_truth_does_not_name_is_not_normal(made, scored, tmp_path, command):
    made("a.mp4", 100)
    made("b.mp4", 50, [(1, 1, 1)])
    metrics = scored("a,1,2,ulcer").metrics
    assert (metrics["n"], metrics["lesions"]["false_findings_per_study"]) == (100, 0)
    result = command("score", tmp_path / "studies", "--truth", tmp_path / "truth.csv", status=3)
    assert "No truth for the studies of b.mp4" in result.stderr
    metrics = scored("a,1,2,ulcer\nb,,,normal").metrics
    assert (metrics["n"], metrics["lesions"]["false_findings_per_study"]) == (150, 0.5)
    assert metrics["complete"]
