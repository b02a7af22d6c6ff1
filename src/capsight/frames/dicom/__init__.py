"""DICOM files as a study, read a frame at a time."""
