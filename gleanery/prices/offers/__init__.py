"""Reading the offer on a product page: several witnesses, and a vote."""
