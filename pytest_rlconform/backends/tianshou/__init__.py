"""Tianshou."""

from ..torch_process import ask_about_cuda_without_starting_it

ask_about_cuda_without_starting_it()
