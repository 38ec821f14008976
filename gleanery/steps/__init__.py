"""The pipeline's steps: one function each, shared by the assets, the commands and the portal."""
