"""With `next_of` or `stack_compress`, `load_transitions` adds all rows as one episode. Each
episode's last observations are replaced by the next one's first.
"""

import io
import sys

from cpprb import ReplayBuffer

source, restored = (ReplayBuffer(8, {"obs": {}}, next_of="obs") for _ in range(2))
for first in (10, 20):
    source.add(obs=[first, first + 1], next_obs=[first + 1, first + 2])
    source.on_episode_end()
file = io.BytesIO()
source.save_transitions(file)
file.seek(0)
restored.load_transitions(file)
saved, loaded = (b.get_all_transitions()["next_obs"].ravel().tolist() for b in (source, restored))
print(f"next_obs was {saved}, and loads as {loaded}")
if saved != loaded:
    print("DEFECT: an episode's final observation is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "`safe=True` is the default, and the file does hold the right values."
# workaround = "`save_transitions(file, safe=False)`."
# [checks]
# "wrong:*observation" = ["CKPT-1 next-of/*", "CKPT-1 stacks/*", "CKPT-1 stacks-next-of/*"]
