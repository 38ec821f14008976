"""Reading digits and text in pictures."""
