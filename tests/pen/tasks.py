"""Files that hold several recordings."""

from tests.pen.files import lines, pen


def uci_file(*tests, inkless=(), first_seed=0):
    """Each drawing's clock starts at 0."""
    text = ""
    for seed, test in enumerate(tests, first_seed):
        t, x, y, pressure = pen(seed)
        text += lines(x, y, 0 * t, pressure * (test not in inkless), 0 * t, t, 0 * t + test, separator=";")
    return text.encode()


def table_of_tasks(*tasks):
    text = "task,t,x,y,pressure\n"
    for seed, task in enumerate(tasks):
        t, *rest = pen(seed)
        text += lines([task] * len(t), t / 1000, *rest, separator=",")
    return text.encode()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
