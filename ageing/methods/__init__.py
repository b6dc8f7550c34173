"""The sigma-lognormal model, its extraction from signatures, and ageing statistics. No Django here."""
