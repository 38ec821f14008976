"""How accurate a partition is: against gold, or by estimates where there is none."""
