"""Measuring detectors, and auditing the data that they are measured on."""
