"""Labelled frames: tables, masks and the public layouts."""
