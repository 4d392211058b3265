"""Measure a bundle on labelled data: pairs, clusters, and alerts in a stream."""
