"""Other people's ONNX models as detectors."""
