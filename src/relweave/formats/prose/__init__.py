"""Files that people write in, to their text. Paragraphs are parted by a blank line."""
