"""The checks: for each family of rules a module, or a package with a module for each role."""

FAMILIES = {
    "STEP": "step",
    "COLL": "coll",
    "NEST": "nest",
    "ASYNC": "async_",
    "WRITE": "write",
    "END": "end",
    "RESET": "reset",
    "ALIAS": "alias",
    "DATA": "data",
    "SEED": "seed",
    "LIFE": "life",
    "RING": "ring",
    "PRIO": "prio",
    "CKPT": "ckpt",
    "WRAP": "wrap",
    "RET": "ret",
}
# The order in which a package's modules are read. A rule's first check declares it.
PARTS = ("envs", "wrappers", "buffers", "estimators", "collectors", "containers", "pools")
