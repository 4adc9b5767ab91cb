"""Paragraphs, sentences and names."""
