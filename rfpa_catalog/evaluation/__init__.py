"""Holding plans to a brief or to their ground truth: `rfpa evaluate` and `rfpa check`."""
