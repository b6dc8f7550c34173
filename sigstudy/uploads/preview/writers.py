"""Whether one code in two of an upload's collections is one person."""

from sigstudy.pen.metadata.corpora import Filed, ask_about_writers, code_apart, rival_folders
from sigstudy.uploads.models import Reading, Upload


def settle_writers(upload: Upload) -> None:
    """Once all files are read: notes the rival folders, and sets their writers apart if told to."""
    named = upload.readings.exclude(subject="").filter(subject_by_hand=False)
    rows = named.filter(genuine=True).values_list(*Filed._fields).order_by("pk")
    rivals = [] if upload.corrections.get("into") else rival_folders(map(Filed._make, rows.iterator()))
    upload.set(corrections=upload.corrections | {"rivals": rivals})
    if rivals and upload.corrections.get("writers") == "apart":
        readings = list(named.only("name", "subject"))
        for reading in readings:
            reading.subject = code_apart(reading.name, reading.subject, rivals)
        Reading.objects.bulk_update(readings, ["subject"], 500)


def writer_questions(upload: Upload) -> list[str]:
    rivals = upload.corrections.get("rivals")
    return [ask_about_writers(rivals)] if rivals and not upload.corrections.get("writers") else []
