"""Transfer, at training time: the encoder's fine-tuning and the novelty model's fitting."""
