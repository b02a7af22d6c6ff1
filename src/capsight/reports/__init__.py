"""A study's report, as PDF, HTML or DICOM."""
