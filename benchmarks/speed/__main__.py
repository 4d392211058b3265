from pathlib import Path

from benchmarks import speed
from benchmarks.runs import parser
from benchmarks.speed.alternatives import backends, pipelines
from benchmarks.speed.bench import Bench
from benchmarks.speed.delivery import delivery
from benchmarks.speed.formats import formats
from benchmarks.speed.headline import headline, small
from benchmarks.speed.interfaces import extremes, interfaces, languages, train
from benchmarks.speed.platforms import platforms
from benchmarks.speed.service import ageing, latency
from benchmarks.speed.stages import encoders, engine, flat, gpu
from benchmarks.speed.views import views
from benchmarks.speed.workbench import workbench
from graphire_stream.cli.terminal import print_table

PARTS = {
    part.__name__: part
    for part in (
        *(headline, small, interfaces, languages, extremes, train),
        *(formats, platforms, workbench, views, delivery),
        *(latency, ageing),
        *(engine, flat, encoders, gpu),
        *(backends, pipelines),
    )
}

options = parser(speed.__doc__)
options.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
options.add_argument(
    "--onnx-python", type=Path, help="a Python that has sentence-transformers[onnx], for `backends`"
)
given = options.parse_args()
if unknown := set(given.parts) - set(PARTS):
    options.error(f"no such part: {', '.join(sorted(unknown))}")
bench = Bench(given.data, given.work, given.onnx_python)
for part in given.parts or PARTS:
    print(f"## {part}", flush=True)
    print_table(PARTS[part](bench))
