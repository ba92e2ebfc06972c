"""Steps in flight: resets, uneven speeds and calls out of order lose and mix up nothing."""
