"""Durable background work and its provenance."""
