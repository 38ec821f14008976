"""The pages that every reader may see."""
