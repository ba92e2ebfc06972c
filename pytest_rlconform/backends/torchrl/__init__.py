"""TorchRL and tensordict."""
