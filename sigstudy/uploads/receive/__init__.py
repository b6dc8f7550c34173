"""Files arrive and are set aside. Nothing is read yet."""
