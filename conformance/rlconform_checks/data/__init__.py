"""Element types, shapes and values survive every transport and store."""
