"""What past tasks really took, and the model fitted to them."""
