"""The commands' side of a cluster: being a worker, and running on the workers."""
