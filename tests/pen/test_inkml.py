import numpy as np
import pytest

from sigstudy.pen import ReadError, ReadOptions, read_bytes


def ink(body, **options):
    text = f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'
    return read_bytes(text.encode(), "a.inkml", ReadOptions(**options))


def format_of(*channels, intermittent=()):
    def listed(names):
        return "".join('<channel name="{}" units="{}"/>'.format(*each.partition(":")[::2]) for each in names)

    sometimes = f"<intermittentChannels>{listed(intermittent)}</intermittentChannels>"
    return f"<traceFormat>{listed(channels)}{sometimes}</traceFormat>"


def trace(*more, start=0, attributes=""):
    """Six points, each with x, y and its value of each further channel."""
    points = (" ".join(map(str, [start + i, i * i, *(each[i] for each in more)])) for i in range(6))
    return f"<trace {attributes}>{', '.join(points)}</trace>"


XYT, MS = format_of("X", "Y", "T:ms"), np.arange(6) * 10


def test_the_tip_switch_lifts_the_pen():
    signature = ink(format_of("X", "Y", "S") + trace("TTFTTT") + trace("FFTTTT", start=9))
    assert signature.pen_down.astype(int).tolist() == [1, 1, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "body",
    [
        XYT + trace(MS) + trace(MS + 500),
        XYT + trace(MS, attributes='timeOffset="1000"') + trace(MS, attributes='timeOffset="1500"'),
        XYT
        + trace(MS + 1000, attributes='timeOffset="1000"')
        + trace(MS + 1500, attributes='timeOffset="1500"'),
        '<inkSource><sampleRate value="100"/></inkSource>' + trace() + trace(attributes='timeOffset="500"'),
        trace(attributes='duration="50"') + trace(attributes='timeOffset="500" duration="50"'),
        XYT
        + '<context><timestamp timeString="2024-01-01T10:00:59.700"/></context>'
        + trace(MS)
        + '<context><timestamp timeString="2024-01-01T10:01:00.200Z"/></context>'
        + trace(MS),
        XYT + '<definitions><timestamp xml:id="a" time="7"/>'
        '<timestamp xml:id="b" timestampRef="#a" timeOffset="480"/>'
        '<context xml:id="c" timestampRef="#a"/>'
        '<context xml:id="d" contextRef="#c" timestampRef="#b"/></definitions>'
        + trace(MS, attributes='contextRef="#c"')
        + f'<traceGroup contextRef="#d">{trace(MS + 20)}</traceGroup>',
    ],
)
def test_each_way_of_saying_when_a_trace_began(body):
    signature = ink(body)
    assert signature.t[signature.pen_down] * 1000 == pytest.approx([*MS, *MS + 500])
    assert not signature.recording.rate_assumed


def test_offsets_count_once_the_rate_is_told():
    body = trace() + trace(attributes='timeOffset="500"')
    assert ink(body).recording.rate_unknown
    assert ink(body, rate_hz=50).duration == pytest.approx(0.6)


def test_a_continuation_is_no_lift():
    rest = trace(MS + 60, start=6, attributes='continuation="end" priorRef="#a"')
    assert len(ink(XYT + trace(MS, attributes='xml:id="a" continuation="begin"') + rest).pen_strokes) == 1


def test_a_defined_trace_counts_only_where_a_view_shows_it():
    defined = f"""<definitions>{trace(start=50, attributes='xml:id="d"')}</definitions>"""
    drawn = trace(attributes='xml:id="t"') + '<traceGroup><traceView traceDataRef="#t"/></traceGroup>'
    assert len(ink(defined + drawn).pen_strokes) == 1
    assert ink(defined + drawn + '<traceView traceDataRef="#d"/>').x.max() == 55


def test_an_intermittent_channel_keeps_its_last_value():
    signature = ink(format_of("X", "Y", intermittent=["F"]) + trace(["", 4, "", "?", 7, "*"]))
    assert signature.pressure.tolist() == [4, 4, 4, 4, 7, 7]


def test_units_and_hexadecimal_values():
    signature = ink(format_of("X:himetric", "Y:himetric") + "<trace>#0 0,#A 1,#1f -#4,#64 9,#C8 16</trace>")
    assert (signature.x.tolist(), signature.recording.unit) == (pytest.approx([0, 0.1, 0.31, 1, 2]), "mm")
    assert signature.y[2] == pytest.approx(0.04)


def test_each_context_has_its_own_channels_and_scale():
    defined = (
        f'<definitions><context xml:id="a">{format_of("X:cm", "Y:cm", "F")}</context>'
        f'<context xml:id="b"><inkSource>{format_of("Y:mm", "X:mm")}</inkSource></context></definitions>'
    )
    signature = ink(defined + trace(MS, attributes='contextRef="#a"') + trace(attributes='contextRef="#b"'))
    assert signature.x[signature.pen_down].tolist() == [0, 10, 20, 30, 40, 50, 0, 1, 4, 9, 16, 25]
    assert signature.pressure is None  # half of it has none


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<context xml:id="a" contextRef="#a"/>' + trace(), "circle"),
        ("<traceGroup>" * 3000 + trace() + "</traceGroup>" * 3000, "deep"),
        (format_of("X", "Y") + trace() + format_of("X:mm", "Y:mm") + trace(), "unit of length"),
        (XYT + trace(), "2 of its 3 values"),
    ],
)
def test_what_is_refused(body, cause):
    with pytest.raises(ReadError, match=cause):
        ink(body)
