"""The paper's other encoders: GloVe or ELMo words, with characters, under a CNN or a BiLSTM.

Nothing imports this folder unless such an encoder is asked for.
"""
