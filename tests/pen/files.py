"""One synthetic signature, written in each layout with that layout's own conventions."""

import io
import json
import struct
import zipfile

import numpy as np

PEN_STROKES, DURATION = 3, 1.49


def pen(seed=0):
    """Whole-numbered t (ms), x, y (up) and pressure at 100 Hz, in-air points included."""
    rng = np.random.default_rng(seed)
    t = np.arange(150) * 10
    x = 1000 + 4 * t + 500 * np.sin(t / 70 + rng.normal(0, 0.1)) + rng.integers(0, 9, 150)
    y = 3000 + 2000 * np.exp(-t / 300) + 400 * np.cos(t / 55) + rng.integers(0, 9, 150)
    pressure = 500 + 200 * np.sin(t / 90)
    pressure[40:50] = pressure[90:105] = 0
    return np.array([t, x, y, pressure]).astype(int)


def lines(*columns, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def counted(*columns):
    return f"{len(columns[0])}\n{lines(*columns)}"


def plain_csv(seed=0):
    t, x, y, pressure = pen(seed)
    return ("t,x,y,pressure\n" + lines(t / 1000, x, y, pressure, separator=",")).encode()


def iso_record(channels, scales, constant=()):
    """Of ISO/IEC 19794-7. A constant channel has a scale and no values."""
    order = ["X", "Y", "Z", "VX", "VY", "AX", "AY", "T", "DT", "F", "S", "TX", "TY", "Az", "El", "R"]
    names = [name for name in order if name in (*channels, *constant)]
    record = b"SDI\0 10\0" + struct.pack(">H", sum(0x8000 >> order.index(name) for name in names))
    for name in names:
        record += bytes([0x80 * (name in scales) + 0x20 + 0x04 * (name in constant)])
        if name in scales:
            exponent = int(np.floor(np.log2(scales[name])))
            record += struct.pack(
                ">H", (exponent + 16) << 11 | round((scales[name] / 2**exponent - 1) * 2**11)
            )
        record += b"\xff\xff"  # its maximum
    held = [name for name in names if name in channels]
    row = struct.Struct(">" + "".join("B" if name == "S" else "H" for name in held))
    columns = [np.add(channels[name], 32768 * (name in ("X", "Y", "TX", "TY"))) for name in held]
    return record + b"\0\0" + len(columns[0]).to_bytes(3) + b"".join(map(row.pack, *columns))


def every_layout(seed=0):
    """File name -> (layout, bytes)."""
    t, x, y, p = every = pen(seed)
    it, ix, iy, ip = every[:, p > 0]
    down, first = 9000 - iy, np.diff(it, prepend=-99) > 10
    button, on = (~first).astype(int), (p > 0).astype(int)
    angles, ink_angles = ([900] * len(t), [500] * len(t)), ([900] * len(it), [500] * len(it))
    strokes = np.split(np.array([it, ix, down]).T, np.flatnonzero(first)[1:])
    twice = [np.repeat(each, 2)[:-1] for each in (x, y, p)]
    fpg = bytearray(b"FPG ".ljust(60, b"\0"))
    struct.pack_into("<H24xI2xI", fpg, 4, 60, len(t), 100)
    fpg += np.array([x, y, p, *np.divide(angles, 10)], "<f4").T.tobytes()
    channels = "".join(f'<channel name="{name}"/>' for name in "TXY")
    traces = "".join(f"<trace>{lines(*each.T).strip()}</trace>".replace("\n", ",") for each in strokes)
    points = [[dict(zip(("time", "x", "y"), row, strict=True)) for row in each.tolist()] for each in strokes]
    named = {"x": x, "y": y, "time": t / 1000, "pen_status": on, "pressure": p}
    bdalab = {name: values.tolist() for name, values in named.items()}
    iam = "".join(
        "<Stroke>" + "".join(f'<Point x="{b}" y="{c}" time="{a / 1000}"/>' for a, b, c in each) + "</Stroke>"
        for each in strokes
    )
    runs = np.split(every[1:], np.flatnonzero(np.diff(on)) + 1, axis=1)
    unipen = "".join(f".PEN_{'DOWN' if run[2, 0] else 'UP'}\n{lines(*run)}" for run in runs)
    files = {
        "U3S12.TXT": ("svc2004", counted(ix, iy, it, button, *ink_angles, ip)),
        "USER3_25.txt": ("svc2004", counted(ix, iy, it, button)),
        "u00006s00002_hw00003.svc": ("svc", counted(x, y, t + 2**31, on, *angles, p)),
        "1001_sg17.svc": ("xlongsigndb", counted(x, y, t, on, *angles, p)),
        "stylus/u0114_s_u1015s0001_sg0004.txt": ("deepsigndb", counted(x, y, *[0 * t] * 4, p)),
        "finger/u0377_g_u139_s2_g1_007.txt": ("deepsigndb", counted(ix, down, it, [255] * len(it))),
        "0001f03.fpg": ("mcyt", bytes(fpg)),
        "001_2_4.sig": (
            "susig",
            f"X, Y, TStamp, Pres., EndPts\nDataSize: {len(it)}\n"
            + lines(ix, down, it, ip, np.append(first[1:], 0).astype(int)),
        ),
        "NFI-00201001.hwr": ("sigcomp2009", "label 299\n" + lines(*twice, [900] * 299, [500] * 299)),
        "001_07.hwr": ("sigcomp2011", lines(*twice) + "5 5 0\n"),
        "mobile/U01S2.txt": ("scut", lines(ix, down, it, button)),
        "SIGN_FOR_USER1_USER2_3.csv": (
            "mobisig",
            "x,y,timestamp,pressure,fingerarea,velocityx,velocityy\n"
            + lines(ix, down, it, ip, ip, button, button, separator=","),
        ),
        "pad.json": ("signature_pad", json.dumps([{"points": each} for each in points])),
        "ink.inkml": ("inkml", f"<ink><traceFormat>{channels}</traceFormat>{traces}</ink>"),
        "C_0001.txt": ("uci_spirals", lines(x, 9000 - y, 0 * t, p, angles[0], t, 0 * t, separator=";")),
        "plain.csv": ("table", plain_csv(seed)),
        "word.txyp": (
            "txyp",
            "T\tX\tY\tP\n!TRIAL_CV_LABELS a b\n" + lines(t, x, 9000 - y, p, separator="\t"),
        ),
        "tilt.hwr": ("movalyzer", lines(x, y, p, *angles)),
        "bdalab.json": ("bdalab", json.dumps({"meta_data": {"participant": {"id": "Q1"}}, "data": bdalab})),
        "triples.json": ("json", json.dumps([each[:, [1, 2, 0]].tolist() for each in strokes])),
        "a01-000u-01.xml": ("iam_ondb", f"<Session><StrokeSet>{iam}</StrokeSet></Session>"),
        "word.unp": ("unipen", f".COORD X Y P\n.POINTS_PER_SECOND 100\n{unipen}"),
        "record.sdi": ("iso19794", iso_record({"X": ix, "Y": iy, "T": it, "F": ip}, {"T": 1000})),
    }
    return {
        name: (key, data if isinstance(data, bytes) else data.encode()) for name, (key, data) in files.items()
    }


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(rows, formats=(), more=()):
    import openpyxl

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    for title, sheet_rows in dict(more).items():
        sheet = book.create_sheet(title)
        for row in sheet_rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def shape(signature):
    """What must not depend on the layout: pen strokes, duration, aspect and which way is up."""
    x, y = signature.x[signature.pen_down], signature.y[signature.pen_down]
    return (
        len(signature.pen_strokes),
        signature.duration,
        np.ptp(x) / np.ptp(y),
        (y.mean() - y.min()) / np.ptp(y),
    )
