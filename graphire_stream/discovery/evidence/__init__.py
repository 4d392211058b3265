"""Measure a candidate for the novelty model.

Distances appear only as logarithms of ratios, to each other or to the scale of the known intents.
One model therefore serves any encoder, and coarse intents as well as fine ones.
"""
