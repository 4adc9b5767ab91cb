"""Linear models for distant labels: the `linear` preset, and the classifier of the paragraph paper."""
