"""Running ONNX graphs that may come from anyone."""
