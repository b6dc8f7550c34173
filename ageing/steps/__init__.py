"""What workers do: fit what is missing, compute the statistics, and draw the pages."""
