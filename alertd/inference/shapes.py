"""Sizes that the speech graphs and their callers agree on."""

MELS = 128
SUBSAMPLING = 8  # analysis frames to an encoder step
MAX_ENCODER_STEPS = 208  # 16.6 s, a little more than the longest block
WIDTH = 640
TOKENS = 8193
BLANK = TOKENS - 1
PROBE_WIDTH = 64
