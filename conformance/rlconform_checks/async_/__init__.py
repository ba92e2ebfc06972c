"""Steps in flight: resets, uneven speeds and calls out of order lose and mix up nothing."""

from .. import gather

gather(__name__)
