"""What clinical studies measure of the pen's movement, without a model."""
