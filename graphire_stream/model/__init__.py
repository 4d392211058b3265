"""Transfer, at run time: the encoder, the pair head, the novelty model and their bundle."""

import os

# ONNX Runtime reports to Microsoft unless it finds this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
