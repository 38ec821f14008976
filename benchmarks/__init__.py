"""Accuracy and speed measurements. They are run by hand, and are not part of the wheel."""
