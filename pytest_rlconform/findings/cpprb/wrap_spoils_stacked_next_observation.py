"""With `next_of` and `stack_compress` together, some rows of a buffer that has wrapped return wrong
frames.
"""

import sys

from cpprb import ReplayBuffer


def stack(first, step):
    return [first + max(step - age, 0) for age in (2, 1, 0)]


buffer = ReplayBuffer(10, {"obs": {"shape": 3}, "id": {}}, next_of="obs", stack_compress="obs")
added = []
for episode, length in enumerate([3, 5, 1, 4, 2, 7, 3]):
    for step in range(length):
        added.append(stack(100 * episode, step + 1))
        buffer.add(obs=stack(100 * episode, step), next_obs=added[-1], id=len(added) - 1)
        rows = buffer.get_all_transitions()
        for number, got in zip(rows["id"].ravel(), rows["next_obs"].tolist(), strict=True):
            if got != added[int(number)]:
                print(f"DEFECT: row {number:.0f} has next_obs {got}, not {added[int(number)]}")
                sys.exit(1)
    buffer.on_episode_end()
print("every row is as it was added")

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = """
# `on_episode_end` is documented to set aside what the next episode would overlap, but it stops at
# the ring's first row.
# """
# workaround = "Use `stack_compress` for both observations, without `next_of`."
# [checks]
# "wrong:next_observation" = ["RING-7 stacks-next-of*/wrapped-episodes-*"]
