"""What the processes of one project share: host pace, leases, and tables that other packages keep."""
