"""Element types, shapes and values survive every transport and store."""

from .. import gather

gather(__name__)
