"""What to run and when: the steps in their order, batches of partitions, and the work that falls due."""
