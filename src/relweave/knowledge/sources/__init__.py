"""One importer for each kind of source. Each tells a `Statements` what it reads."""
