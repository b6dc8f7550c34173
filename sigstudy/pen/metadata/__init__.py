"""What is known about recordings besides their points: names, side tables, subjects and sessions."""
