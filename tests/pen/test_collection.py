import random
import zipfile
from collections import Counter

import pytest

from sigstudy.pen import ReadError, limits
from sigstudy.pen.collection import read_collection
from sigstudy.pen.identity import Identity
from sigstudy.pen.metadata.naming import Naming
from tests.pen import files

CSV = files.plain_csv()


@pytest.fixture
def read_zip(tmp_path):
    def read(data, **options):
        (tmp_path / "upload.zip").write_bytes(data if isinstance(data, bytes) else files.zipped(data))
        return {entry.name: entry for entry in read_collection(tmp_path / "upload.zip", **options)}

    return read


@pytest.mark.parametrize(
    ("layout", "name", "identity"),
    [
        ("svc2004", "Task2/U3S12.TXT", ("U3", "2", True, 12)),
        ("svc2004", "USER3_25.txt", ("U3", None, False, 25)),
        ("svc", "u00006s00002_hw00003.svc", ("u00006", "2", True, 3)),
        ("xlongsigndb", "1001_sg16.svc", ("1001", "4", True, 16, 6)),
        ("xlongsigndb", "1001_sg17.svc", ("1001", "5", True, 17, 12)),
        ("deepsigndb", "Development/stylus/u0114_s_u1015s0001_sg0004.txt", ("u0114", None, False, 4)),
        ("deepsigndb", "Evaluation/finger/u0377_g_u139_s2_g1_007.txt", ("eval-u0377", "2", True, 7)),
        ("mcyt", "0001/0001f03.fpg", ("0001", None, False, 3)),
        ("susig", "001_2_4.sig", ("001", "2", True, 4)),
        ("susig", "001_f_4.sig", ("001", None, False, 4)),
        ("sigcomp2009", "NFI-00203001.hwr", ("NFI-001", None, False, 3)),
        ("sigcomp2009", "NISDCC-001_001_002.hwr", ("NISDCC-001", "1", True, 2)),
        ("sigcomp2011", "001_07.hwr", ("001", "1", True, 7)),
        ("sigcomp2011", "0119001_02.hwr", ("001", None, False, 2)),
        ("sigcomp2011", "02_0119001.hwr", ("001", None, False, 2)),
        ("scut", "tablet/U01S11.txt", ("U01", "tablet-2", True, 11)),
        ("mobisig", "SIGN_FOR_USER1_USER2_3.csv", ("USER1", None, False, 3)),
        ("table", "forgery study/007/baseline/sig-02.csv", ("007", "baseline", True, 2)),
        ("table", "007/1/forgery-03.csv", ("007", "1", False, 3)),
        ("table", "007/1/Forgeries/a.csv", ("007", "1", False, None)),
        ("table", "all/007/forgeries/a.csv", ("007", None, False, None)),
        ("table", "a.csv", (None, None, True, None)),
    ],
)
def test_names_give_subject_session_and_kind(layout, name, identity):
    assert Naming([name, "all/007/1/a.csv"]).identify(name, layout) == Identity(*identity)


def test_a_pattern_assigns_unknown_names(read_zip):
    entries = read_zip(
        {"x/P07-visit2-f3.csv": CSV, "A/B/other.csv": CSV}, pattern="{subject}-visit{session}-f{number}"
    )
    assert entries["x/P07-visit2-f3.csv"].identity == Identity("P07", "2", True, 3)
    assert entries["A/B/other.csv"].identity.subject is None


@pytest.mark.parametrize(
    "pattern", ["{session}", "{subject}{session}", "{subject}_{who}", "{subject}_{subject}"]
)
def test_a_bad_pattern_is_explained(pattern):
    with pytest.raises(ValueError, match=r"needs|separate|not known|once"):
        Naming(pattern=pattern)


def test_a_manifest_wins_over_names(read_zip):
    manifest = b"file,subject,session,kind\nA/1/a.csv,007,2,forgery\nb,012,1,genuine\n"
    entries = read_zip({"top/A/1/a.csv": CSV, "top/b.csv": CSV, "top/manifest.csv": manifest})
    assert [each.identity for each in entries.values()] == [
        Identity("007", "2", False),
        Identity("012", "1", True),
    ]


def test_clutter_and_tables_are_passed_over_and_a_bad_file_fails_alone(read_zip):
    clutter = dict.fromkeys(["__MACOSX/A/._a.csv", "A/.DS_Store", "ReadMe.txt", "notes.pdf"], b"x")
    entries = read_zip(
        {**clutter, "subjects.csv": b"subject,sex\nA,f\n", "bad.csv": b"?", "../../A/1/a.csv": CSV}
    )
    assert {name: bool(entry.error) for name, entry in entries.items()} == {
        "bad.csv": True,
        "A/1/a.csv": False,
    }


def test_folders_and_zips_inside_each_other(tmp_path):
    (tmp_path / "A/1").mkdir(parents=True)
    (tmp_path / "A/1/10.csv").write_bytes(CSV)
    (tmp_path / "A/1/9.csv").write_bytes(CSV)
    (tmp_path / "B.zip").write_bytes(files.zipped({"2.zip": files.zipped({"a.csv": CSV})}))
    found = [(entry.name, entry.identity.subject) for entry in read_collection(tmp_path) if entry.signature]
    assert found == [("A/1/9.csv", "A"), ("A/1/10.csv", "A"), ("B/2/a.csv", "B")]


def test_uploads_past_the_limits_are_refused_whole(read_zip, monkeypatch):
    with pytest.raises(ReadError, match="expands more than 100 times"):
        read_zip({f"{i}.csv": bytes(20_000_000) for i in range(3)})
    nested = CSV
    for name in ("a.csv", "a.zip", "b.zip", "c.zip"):
        nested = files.zipped({name: nested})
    with pytest.raises(ReadError, match="nested more than 3 deep"):
        read_zip(nested)
    monkeypatch.setattr(limits, "FILES_PER_UPLOAD", 2)
    with pytest.raises(ReadError, match="at most 2 files"):
        read_zip(dict.fromkeys("abc", CSV))


def test_packing_whose_expansion_cannot_be_bounded_is_refused(read_zip):
    assert "unusual method" in read_zip(files.zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2))["a.csv"].error.cause


def test_a_mutated_zip_gives_the_right_points_or_read_errors(read_zip):
    original, rng = files.zipped({"A/1/a.csv": CSV, "in.zip": files.zipped({"b.csv": CSV})}), random.Random(0)
    outcomes = Counter()
    for _ in range(300):
        data = bytearray(original)
        data[rng.choice([rng.randrange(len(data)), -rng.randrange(1, 140)])] = rng.randrange(256)
        try:
            outcomes.update(
                len(each.signature.t) if each.signature else None for each in read_zip(bytes(data)).values()
            )
        except ReadError:
            outcomes[None] += 1
    assert outcomes.keys() == {150, None}


def test_svc2004_as_it_is_published(svc2004_zip):
    entries = list(read_collection(svc2004_zip))
    assert Counter((each.identity.session, each.error) for each in entries) == {
        ("1", None): 400,
        ("2", None): 400,
        (None, None): 800,
    }
    assert {each.signature.recording.rate_hz for each in entries} == {100}
