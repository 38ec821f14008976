"""Matching new observations against watches."""
