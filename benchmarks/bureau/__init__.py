"""An invented housing bureau of any size, with the weight and mix of pages of a real one."""
