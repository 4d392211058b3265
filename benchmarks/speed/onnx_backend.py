"""python onnx_backend.py MODEL FOLDER < texts.json: the seconds of sentence-transformers' ONNX.

That backend needs an older transformers than ours, so this runs in an environment of its own.
"""

import json
import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

name, folder = sys.argv[1:]
texts, seconds = json.load(sys.stdin), {}
plain = SentenceTransformer(name, backend="onnx")
plain.save_pretrained(folder)
export_dynamic_quantized_onnx_model(plain, "avx512_vnni", folder, file_suffix="int8")
int8 = SentenceTransformer(
    folder, backend="onnx", model_kwargs={"file_name": "onnx/model_int8.onnx"}
)
for precision, model in (("fp32", plain), ("int8", int8)):
    model.encode(texts[:256])
    start = time.perf_counter()
    model.encode(texts)
    seconds[precision] = time.perf_counter() - start
Path(folder, "seconds.json").write_text(json.dumps(seconds))
