"""A step over a corpus: ordered workers, progress and safe output."""
