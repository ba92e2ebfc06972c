"""Which classes and options are checked: a module for each role."""
