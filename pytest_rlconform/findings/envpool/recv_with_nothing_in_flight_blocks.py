"""`recv` on an asynchronous pool waits for ever if nothing is in flight."""

import os
import threading

import envpool

pool = envpool.make_gymnasium("CartPole-v1", num_envs=4, batch_size=2)
receiver = threading.Thread(target=pool.recv, daemon=True)
receiver.start()
receiver.join(2)
print(f"after 2 s, recv is {'still waiting' if receiver.is_alive() else 'over'}", flush=True)
if receiver.is_alive():
    print("DEFECT: it waits for results that cannot come", flush=True)
    os._exit(1)  # the pool cannot be torn down under a waiting call

# --- finding ---
# kind = "defect"
# shows = "hang"
# versions = "1.2.5"
# basis = """
# A synchronous pool counts its calls in flight, and returns no rows here. An asynchronous one
# does not, and the wait is in C++, with no timeout.
# """
# workaround = "Count what you have sent, and receive only while that is `batch_size` or more."
# [checks]
# "hang" = ["ASYNC-5 cartpole-async-*/pool-receive-unasked"]
