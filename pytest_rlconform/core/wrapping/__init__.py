"""What a wrapper is tested on, and models of what wrappers are documented to do."""
