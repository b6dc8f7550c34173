from django.db import models

from ageing.methods.settings import EXTRACTOR_VERSION, FitSettings
from sigstudy.studies.models import StoredSignature


def made_as(settings: FitSettings, version: int = EXTRACTOR_VERSION) -> dict[str, float]:
    """The fields of a `Fit` that say how it was made."""
    return {"cutoff_hz": settings.cutoff_hz or 0, "target_snr_db": settings.target_snr_db, "version": version}


class FitQuerySet(models.QuerySet["Fit"]):
    def made_with(self, settings: FitSettings, version: int = EXTRACTOR_VERSION) -> "FitQuerySet":
        """Every table of fits is read through this, so that different settings or extractors never mix."""
        return self.filter(**made_as(settings, version))


class Fit(models.Model):
    """One signature's strokes at one choice of settings. It is never edited."""

    class Quality(models.TextChoices):
        GOOD = "good"
        POOR = "poor"
        FAILED = "failed"

    signature = models.ForeignKey(StoredSignature, models.CASCADE, related_name="fits", db_index=False)
    cutoff_hz = models.FloatField()  # 0 if by tempo; a null would escape the unique constraint
    target_snr_db = models.FloatField()
    version = models.PositiveSmallIntegerField()

    quality = models.CharField(max_length=6, choices=Quality)
    note = models.TextField(blank=True)  # why it is poor or failed
    measures = models.JSONField(default=dict)  # by name; one without a value is left out
    strokes = models.BinaryField()  # (N, 6) little-endian doubles

    objects = FitQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["quality"], name="fit_quality")]
        constraints = [
            models.UniqueConstraint(
                fields=["signature", "cutoff_hz", "target_snr_db", "version"], name="one_fit_per_settings"
            )
        ]

    def __str__(self) -> str:
        return f"fit of signature {self.signature_id}"

    @property
    def settings(self) -> FitSettings:
        return FitSettings(self.cutoff_hz or None, self.target_snr_db)
