"""python -m benchmarks.speed DATA WORK [PART...]: rates, beside the baseline's in one run.

The baseline is `SentenceTransformer.encode` with its defaults, on the same texts, timed without
loading the model. Our commands are timed as whole processes, with durable state.
"""
