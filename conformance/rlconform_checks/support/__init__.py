"""What the checks share: drivers, plain models and input generation."""
