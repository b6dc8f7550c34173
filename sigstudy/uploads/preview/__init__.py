"""Workers read the files and work out what they would do to the study. Nothing enters it yet."""
