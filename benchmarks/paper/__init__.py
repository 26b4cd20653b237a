"""The RFP-A paper's tables 2 to 6 and figure 8, on any plans: `python -m benchmarks.paper [FOLDER]`."""
