"""Learning targets match a direct calculation."""

from .. import gather

gather(__name__)
