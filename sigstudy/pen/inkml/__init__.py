"""The parts of reading W3C InkML: contexts, and the text of traces."""
