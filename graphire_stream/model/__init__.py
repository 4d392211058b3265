"""Transfer, at run time: the encoder, the pair head, the novelty model and their bundle."""
