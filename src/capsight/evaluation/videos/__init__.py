"""Scoring whole recordings: by frame, by lesion and by patient."""
