"""The parts of the table reader: which links lead to more of a domain, and tables made from JSON."""
