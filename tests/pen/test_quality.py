from collections import defaultdict
from dataclasses import replace

import numpy as np

from sigstudy.pen import Recording, quality, read_bytes
from sigstudy.pen.collection import read_collection
from tests.pen import files


def signature(seed=0):
    return read_bytes(files.plain_csv(seed), "a.csv")


def test_the_same_ink_has_one_fingerprint_in_every_layout():
    resampled = ("sigcomp2009", "sigcomp2011")
    found = {
        quality.fingerprint(read_bytes(data, name))
        for name, (layout, data) in files.every_layout().items()
        if layout not in resampled
    }
    assert found == {quality.fingerprint(signature())}
    assert quality.fingerprint(signature(1)) not in found


def test_clipped_pressure_is_saturated_and_a_coarse_sensor_is_not():
    pressure = signature().pressure
    assert quality.saturated_share(replace(signature(), pressure=pressure.clip(0, 600))) > 0.3
    assert not quality.saturated_share(replace(signature(), pressure=np.arange(150) % 4 + 1.0))
    assert quality.saturated_share(signature()) < 0.1


def test_a_misfiled_session_is_unlike_the_others():
    own = [signature(seed) for seed in range(8)]
    misfiled = [replace(each, x=each.y, y=each.x) for each in own[:3]]
    unlike = quality.unlike_the_others(np.array([quality.outline(each) for each in own + misfiled]))
    assert unlike.tolist() == [False] * 8 + [True] * 3


def test_on_svc2004_few_are_flagged_and_most_misfiled_ones_are_found(svc2004_zip):
    writers = defaultdict(list)
    for entry in read_collection(svc2004_zip):
        if entry.identity.genuine:
            writers[entry.identity.subject].append(quality.outline(entry.signature))
    groups = list(writers.values())
    flagged = np.mean([quality.unlike_the_others(np.array(own)) for own in groups])
    found = np.mean(
        [quality.unlike_the_others(np.array([*a, b[0]]))[-1] for a in groups for b in groups if a is not b]
    )
    print(
        f"flagged {flagged:.1%} of genuine signatures and {found:.1%} of misfiled ones"
    )  # docs/uploading.md
    assert flagged < 0.01
    assert found > 0.9


def test_on_svc2004_few_recordings_have_a_fault_of_their_own(svc2004_zip):
    faults = [quality.faults_of(entry.signature) for entry in read_collection(svc2004_zip)]
    assert 0 < sum(map(bool, faults)) < 0.02 * len(faults)


def test_a_clock_is_flagged_only_where_much_of_it_was_repaired():
    def flags(repairs):
        return quality.faults_of(replace(signature(), recording=Recording(clock_repairs=repairs)))

    assert (flags(4), flags(8)) == ([], ["Clock: it was repaired at 8 of 150 points."])
